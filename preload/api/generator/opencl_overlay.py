"""What OpenCL's headers do not say. In each table of patterns, the first match wins."""

# Functions that are looked up by name, and so have no place in the dispatch table.
EXTENSIONS = "|".join(
    [
        "clIcdGetPlatformIDsKHR",
        "clCreateCommandQueueWithPropertiesKHR",
        "clCreateProgramWithILKHR",
        "clGetKernelSuggestedLocalWorkSizeKHR",
        "clCreate(Buffer|Image)WithPropertiesINTEL",
        "clCreatePerfCountersCommandQueueINTEL",
        "clEnqueueNDCountKernelINTEL",
        "clEnqueue(Acquire|Release)(ExternalMemObjectsKHR|VA_APIMediaSurfacesINTEL)",
        "clCreateFromVA_APIMediaSurfaceINTEL",
        "cl(Host|Device|Shared)MemAllocINTEL",
        "clMem(Blocking)?FreeINTEL",
        "cl(GetMemAllocInfo|SetKernelArgMemPointer)INTEL",
        "clEnqueue(MemFill|Memset|Memcpy|MigrateMem|MemAdvise)INTEL",
        "cl(Create|Finalize|Retain|Release|Enqueue)CommandBufferKHR",
        "clGetCommandBufferInfoKHR",
        r"clCommand\w+KHR",
    ]
)

# Functions of Intel's GPU driver that no header of Khronos's declares: the result, and the parameters.
UNDECLARED = {
    "clEnqueueNDCountKernelINTEL": (
        "cl_int",
        "cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim, "
        "const size_t* global_work_offset, const size_t* work_group_count, const size_t* local_work_size, "
        "cl_uint num_events_in_wait_list, const cl_event* event_wait_list, cl_event* event",
    ),
    "clCreateImageWithPropertiesINTEL": (
        "cl_mem",
        "cl_context context, const cl_mem_properties_intel* properties, cl_mem_flags flags, "
        "const cl_image_format* image_format, const cl_image_desc* image_desc, void* host_ptr, "
        "cl_int* errcode_ret",
    ),
    "clCreatePerfCountersCommandQueueINTEL": (
        "cl_command_queue",
        "cl_context context, cl_device_id device, cl_command_queue_properties properties, "
        "cl_uint configuration, cl_int* errcode_ret",
    ),
}

# cl_khr_command_buffer 0.9.5 gave these a `properties` parameter. Each is listed with it and without.
GAINED_PROPERTIES = r"clCommand(?!NDRange)\w+KHR"

CLASSES = {
    r"clFinish|clWaitForEvents": "Sync",
    r"cl(Build|Compile|Link)Program": "Build",
    r"clCreate(Buffer|Image|Pipe)\w*|clSVMAlloc|cl(Host|Device|Shared)MemAllocINTEL": "Allocate",
    r"clSVMFree|clMem(Blocking)?FreeINTEL": "Free",
    r"clEnqueue\w+": "Submit",
    # PoCL compiles when it is asked for binaries, which takes seconds.
    r"clGetProgramInfo|clReleaseProgram": "Other",
    r"cl(Get|Retain|Release|SetKernel|Command)\w+|clSet\w+Callback|clCreate(UserEvent|SubBuffer)": "Cheap",
    r".*": "Other",
}

SCALARS = {
    r"cl_int|cl_GLint": "i32",
    r"size_t": "usize",
    r"char|unsigned char": "u8",
    r"void|cl_image_format|cl_image_desc": "c_void",
    r"cl_ulong|cl_\w*_flags\w*|cl_device_type|cl_device_partition_property_ext": "u64",
    r"cl_context_properties|cl_device_partition_property|cl_pipe_properties": "isize",
    r"cl_\w+_properties\w*": "u64",
    r"cl_uint|cl_bool|cl_GL(enum|uint)|cl_\w+_(info\w*|type|mode|advice_intel)|cl_sync_point_khr": "u32",
    r"VASurfaceID": "u32",
    r"cl_(platform_id|device_id|context|command_queue|mem|program|kernel|event|sampler)": "Handle",
    r"cl_(command_buffer|mutable_command)_khr|cl_GLsync|CLegl\w+": "Handle",
}

# The length of what a pointer points to, by "function.parameter". A pointer that is not const is written to.
# `count` stands for the nearest `num_*` or `count` parameter before it.
LENGTHS = {
    r".*\.param_value": 'Param("param_value_size")',
    r"clSetKernelArg\.arg_value": 'Param("arg_size")',
    r".*\.spec_value": 'Param("spec_size")',
    r".*\.pattern": 'Param("pattern_size")',
    r".*\.il": 'Param("length")',
    r"clEnqueue(Read|Write)Buffer\.ptr|clCreateBuffer\w*\.host_ptr": 'Param("size")',
    r"clEnqueueNativeKernel\.args": 'Param("cb_args")',
    r".*\.(\w*_work_(size|offset)|work_group_count)": 'Param("work_dim")',
    r".*\.(\w*origin|region)": "Fixed(3)",
    r".*\.(\w+_ret|num_\w+|event|sync_point|mutable_handle|image_format|image_desc)": "Fixed(1)",
    r".*\.(\w+_timestamp|image_\w+_pitch|old_properties|gl_object_\w+|surface)": "Fixed(1)",
    r".*\.(\w+_list|platforms|\w*devices|kernels|image_formats)": "count",
    r".*\.(strings|lengths|binaries|binary_status)": "count",
    r".*\.(mem_objects|svm_pointers|sizes|queues|input_\w+s|header_include_names|args_mem_loc)": "count",
    r".*\.(host_ptr|fill_color|buffer_create_info)|clEnqueue(Read|Write)\w+\.ptr": "Derived",
    r".*\.input_value": 'Param("input_value_size")',
}

# Pointers that the driver reads although they are not const.
READ = r".*\.(host_ptr|args|svm_pointers|queues|surface)"

# Pointers that stand for themselves: memory that a device may share, or the program's own cookie.
ADDRESSES = r".*\.(user_data|(svm|src|dst)_ptr|svm_pointer|ptr|mapped_ptr|arg_value)"

# The rest is for the schema. Types whose constants are not unique: size, whether they are flags, and heading.
ENUMS = {
    "cl_bool": (4, False, "cl_bool"),
    "cl_execution_status": (4, False, "command"),
    "cl_device_type": (8, True, "cl_device_type"),
    "cl_command_queue_properties": (8, True, "cl_command_queue_properties"),
    "cl_mem_flags": (8, True, "cl_mem_flags"),
    "cl_map_flags": (8, True, "cl_map_flags"),
    "cl_mem_migration_flags": (8, True, "cl_mem_migration_flags"),
    "cl_mem_alloc_flags_intel": (8, True, "cl_mem_alloc_flags_intel"),
    "cl_device_fp_config": (8, True, "cl_device_fp_config"),
    "cl_device_svm_capabilities": (8, True, "cl_device_svm_capabilities"),
}

SAME_TYPES = {
    r"cl_svm_mem_flags": "cl_mem_flags",
    r"cl_\w+_(info\w*|mode)|cl_channel_\w+|cl_(mem_object|buffer_create|gl_object)_type": "cl_constant",
}

STRUCTS = {
    "cl_image_format": ["cl_channel_order image_channel_order", "cl_channel_type image_channel_data_type"],
    "cl_image_desc": [
        "cl_mem_object_type image_type",
        *(f"size_t image_{name}" for name in ["width", "height", "depth", "array_size"]),
        *["size_t image_row_pitch", "size_t image_slice_pitch"],
        *["cl_uint num_mip_levels", "cl_uint num_samples", "cl_mem buffer"],
    ],
    "cl_buffer_region": ["size_t origin", "size_t size"],
}

# Type and form, by "function.parameter", where the entry point's shape is not what to show.
FIELDS = {
    r".*\.(host_ptr|ptr|il|args)": "Address",
    r".*\.strings": 'Source In(Sibling("count"))',
    r".*\.buffer_create_info": "cl_buffer_region In(Fixed(1))",
    r".*\.(execution_status|command_exec_callback_type)": "cl_execution_status",
    r"clSetKernelExecInfo\.param_value": 'Answer In(Sibling("param_value_size"))',
    r".*\.param_value": 'Answer Out(Sibling("param_value_size"))',
}

# Parameters that tell how many elements a query had for its array.
FILLED = r"param_value_size_ret|num_\w+"

# The type of a query's answer or of a property's value, by its key. Any other is shown by its size.
ANSWERS = {
    r"CL_(PLATFORM|DEVICE|DRIVER)_(PROFILE|VERSION|NAME|VENDOR|EXTENSIONS|ICD_SUFFIX_KHR)": "Char",
    r"CL_DEVICE_(OPENCL_C_VERSION|IL_VERSION|BUILT_IN_KERNELS|SPIR_VERSIONS|LATEST_CONF\w+)": "Char",
    r"CL_PROGRAM_(SOURCE|KERNEL_NAMES|BUILD_OPTIONS|BUILD_LOG)": "Char",
    r"CL_KERNEL_(FUNCTION_NAME|ATTRIBUTES|ARG_(TYPE_)?NAME)": "Char",
    r"CL_(DEVICE|CONTEXT)_PLATFORM": "cl_platform_id",
    r"CL_(CONTEXT|PROGRAM)_DEVICES|CL_QUEUE_DEVICE": "cl_device_id",
    r"CL_DEVICE_PARENT_DEVICE|CL_MEM_ALLOC_DEVICE_INTEL": "cl_device_id",
    r"CL_[A-Z]+_CONTEXT": "cl_context",
    r"CL_EVENT_COMMAND_QUEUE": "cl_command_queue",
    r"CL_KERNEL_PROGRAM": "cl_program",
    r"CL_MEM_ASSOCIATED_MEMOBJECT": "cl_mem",
    r"CL_DEVICE_TYPE": "cl_device_type",
    r"CL_(DEVICE_)?QUEUE_(ON_\w+_)?PROPERTIES": "cl_command_queue_properties",
    r"CL_MEM_FLAGS": "cl_mem_flags",
    r"CL_MEM_ALLOC_FLAGS_INTEL": "cl_mem_alloc_flags_intel",
    r"CL_DEVICE_\w+_FP_CONFIG": "cl_device_fp_config",
    r"CL_DEVICE_SVM_CAPABILITIES": "cl_device_svm_capabilities",
    r"CL_EVENT_COMMAND_EXECUTION_STATUS": "cl_execution_status",
    r"CL_EVENT_COMMAND_TYPE|CL_MEM_(ALLOC_TYPE_INTEL|TYPE)": "cl_constant",
    r"CL_SAMPLER_\w+_MODE|CL_KERNEL_ARG_A\w+": "cl_constant",
    r"CL_DEVICE_MAX_WORK_ITEM_SIZES|CL_KERNEL_COMPILE_WORK_GROUP_SIZE|CL_PROGRAM_BINARY_SIZES": "size_t",
    r"CL_DEVICE_SUB_GROUP_SIZES_INTEL": "size_t",
    r"CL_PROGRAM_BUILD_STATUS": "cl_int",
    r"CL_MEM_(HOST_PTR|ALLOC_BASE_PTR_INTEL)|CL_PROGRAM_BINARIES|CL_KERNEL_EXEC_INFO_\w+_PTRS\w*": "Address",
}
