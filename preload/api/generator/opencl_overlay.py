"""What OpenCL's headers do not say. In each table of patterns, the first match wins."""

# Functions that are looked up by name, and so have no place in the dispatch table.
EXTENSIONS = "|".join(
    [
        "clIcdGetPlatformIDsKHR",
        "clCreateCommandQueueWithPropertiesKHR",
        "clCreateProgramWithILKHR",
        "clGetKernelSuggestedLocalWorkSizeKHR",
        "clCreateBufferWithPropertiesINTEL",
        "cl(Host|Device|Shared)MemAllocINTEL",
        "clMem(Blocking)?FreeINTEL",
        "cl(GetMemAllocInfo|SetKernelArgMemPointer)INTEL",
        "clEnqueue(MemFill|Memset|Memcpy|MigrateMem|MemAdvise)INTEL",
        "cl(Create|Finalize|Retain|Release|Enqueue)CommandBufferKHR",
        "clGetCommandBufferInfoKHR",
        r"clCommand\w+KHR",
    ]
)

# cl_khr_command_buffer 0.9.5 gave these a `properties` parameter. Each has a row with it and one without.
GAINED_PROPERTIES = r"clCommand(?!NDRange)\w+KHR"

CLASSES = {
    r"clFinish|clWaitForEvents": "Sync",
    r"cl(Build|Compile|Link)Program": "Build",
    r"clCreate(Buffer|Image|Pipe)\w*|clSVMAlloc|cl(Host|Device|Shared)MemAllocINTEL": "Allocate",
    r"clSVMFree|clMem(Blocking)?FreeINTEL": "Free",
    r"clEnqueue\w+": "Submit",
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
    r".*\.\w*_work_(size|offset)": 'Param("work_dim")',
    r".*\.(\w*origin|region)": "Fixed(3)",
    r".*\.(\w+_ret|num_\w+|event|sync_point|mutable_handle|image_format|image_desc)": "Fixed(1)",
    r".*\.(\w+_timestamp|image_\w+_pitch|old_properties|gl_object_\w+)": "Fixed(1)",
    r".*\.(\w+_list|platforms|\w*devices|kernels|image_formats|strings|lengths|binaries|binary_status)": "count",
    r".*\.(mem_objects|svm_pointers|sizes|queues|input_\w+s|header_include_names|args_mem_loc)": "count",
    r".*\.(host_ptr|fill_color|buffer_create_info)|clEnqueue(Read|Write)\w+\.ptr": "Derived",
    r".*\.input_value": 'Param("input_value_size")',
}

# Pointers that the driver reads although they are not const.
READ = r".*\.(host_ptr|args|svm_pointers|queues)"

# Pointers that stand for themselves: memory that a device may share, or the program's own cookie.
ADDRESSES = r".*\.(user_data|(svm|src|dst)_ptr|svm_pointer|ptr|mapped_ptr|arg_value)"
