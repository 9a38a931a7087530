// Written by `generator/generate.py opencl`. Change the overlay, not this file.

/// Hands every entry point to the macro `$then`.
#[macro_export]
macro_rules! opencl_entry_points { ($then:ident) => { $then! {
clGetPlatformIDs "clGetPlatformIDs" Cheap [Table(0)] (num_entries: u32; platforms: *mut Handle; num_platforms: *mut u32;) -> i32, returned;
clGetPlatformInfo "clGetPlatformInfo" Cheap [Table(1)] (platform: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clGetDeviceIDs "clGetDeviceIDs" Cheap [Table(2)] (platform: Handle; device_type: u64; num_entries: u32; devices: *mut Handle; num_devices: *mut u32;) -> i32, returned;
clGetDeviceInfo "clGetDeviceInfo" Cheap [Table(3)] (device: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clCreateContext "clCreateContext" Other [Table(4)] (properties: *const isize; num_devices: u32; devices: *const Handle; pfn_notify: usize; user_data: *mut c_void; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateContextFromType "clCreateContextFromType" Other [Table(5)] (properties: *const isize; device_type: u64; pfn_notify: usize; user_data: *mut c_void; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clRetainContext "clRetainContext" Cheap [Table(6)] (context: Handle;) -> i32, returned;
clReleaseContext "clReleaseContext" Cheap [Table(7)] (context: Handle;) -> i32, returned;
clGetContextInfo "clGetContextInfo" Cheap [Table(8)] (context: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clCreateCommandQueue "clCreateCommandQueue" Other [Table(9)] (context: Handle; device: Handle; properties: u64; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clRetainCommandQueue "clRetainCommandQueue" Cheap [Table(10)] (command_queue: Handle;) -> i32, returned;
clReleaseCommandQueue "clReleaseCommandQueue" Cheap [Table(11)] (command_queue: Handle;) -> i32, returned;
clGetCommandQueueInfo "clGetCommandQueueInfo" Cheap [Table(12)] (command_queue: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clSetCommandQueueProperty "clSetCommandQueueProperty" Other [Table(13)] (command_queue: Handle; properties: u64; enable: u32; old_properties: *mut u64;) -> i32, returned;
clCreateBuffer "clCreateBuffer" Allocate [Table(14)] (context: Handle; flags: u64; size: usize; host_ptr: *mut c_void; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateImage2D "clCreateImage2D" Allocate [Table(15)] (context: Handle; flags: u64; image_format: *const c_void; image_width: usize; image_height: usize; image_row_pitch: usize; host_ptr: *mut c_void; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateImage3D "clCreateImage3D" Allocate [Table(16)] (context: Handle; flags: u64; image_format: *const c_void; image_width: usize; image_height: usize; image_depth: usize; image_row_pitch: usize; image_slice_pitch: usize; host_ptr: *mut c_void; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clRetainMemObject "clRetainMemObject" Cheap [Table(17)] (memobj: Handle;) -> i32, returned;
clReleaseMemObject "clReleaseMemObject" Cheap [Table(18)] (memobj: Handle;) -> i32, returned;
clGetSupportedImageFormats "clGetSupportedImageFormats" Cheap [Table(19)] (context: Handle; flags: u64; image_type: u32; num_entries: u32; image_formats: *mut c_void; num_image_formats: *mut u32;) -> i32, returned;
clGetMemObjectInfo "clGetMemObjectInfo" Cheap [Table(20)] (memobj: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clGetImageInfo "clGetImageInfo" Cheap [Table(21)] (image: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clCreateSampler "clCreateSampler" Other [Table(22)] (context: Handle; normalized_coords: u32; addressing_mode: u32; filter_mode: u32; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clRetainSampler "clRetainSampler" Cheap [Table(23)] (sampler: Handle;) -> i32, returned;
clReleaseSampler "clReleaseSampler" Cheap [Table(24)] (sampler: Handle;) -> i32, returned;
clGetSamplerInfo "clGetSamplerInfo" Cheap [Table(25)] (sampler: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clCreateProgramWithSource "clCreateProgramWithSource" Other [Table(26)] (context: Handle; count: u32; strings: *const *const u8; lengths: *const usize; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateProgramWithBinary "clCreateProgramWithBinary" Other [Table(27)] (context: Handle; num_devices: u32; device_list: *const Handle; lengths: *const usize; binaries: *const *const u8; binary_status: *mut i32; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clRetainProgram "clRetainProgram" Cheap [Table(28)] (program: Handle;) -> i32, returned;
clReleaseProgram "clReleaseProgram" Other [Table(29)] (program: Handle;) -> i32, returned;
clBuildProgram "clBuildProgram" Build [Table(30)] (program: Handle; num_devices: u32; device_list: *const Handle; options: *const u8; pfn_notify: usize; user_data: *mut c_void;) -> i32, returned;
clUnloadCompiler "clUnloadCompiler" Other [Table(31)] () -> i32, returned;
clGetProgramInfo "clGetProgramInfo" Other [Table(32)] (program: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clGetProgramBuildInfo "clGetProgramBuildInfo" Cheap [Table(33)] (program: Handle; device: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clCreateKernel "clCreateKernel" Other [Table(34)] (program: Handle; kernel_name: *const u8; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateKernelsInProgram "clCreateKernelsInProgram" Other [Table(35)] (program: Handle; num_kernels: u32; kernels: *mut Handle; num_kernels_ret: *mut u32;) -> i32, returned;
clRetainKernel "clRetainKernel" Cheap [Table(36)] (kernel: Handle;) -> i32, returned;
clReleaseKernel "clReleaseKernel" Cheap [Table(37)] (kernel: Handle;) -> i32, returned;
clSetKernelArg "clSetKernelArg" Cheap [Table(38)] (kernel: Handle; arg_index: u32; arg_size: usize; arg_value: *const c_void;) -> i32, returned;
clGetKernelInfo "clGetKernelInfo" Cheap [Table(39)] (kernel: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clGetKernelWorkGroupInfo "clGetKernelWorkGroupInfo" Cheap [Table(40)] (kernel: Handle; device: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clWaitForEvents "clWaitForEvents" Sync [Table(41)] (num_events: u32; event_list: *const Handle;) -> i32, returned;
clGetEventInfo "clGetEventInfo" Cheap [Table(42)] (event: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clRetainEvent "clRetainEvent" Cheap [Table(43)] (event: Handle;) -> i32, returned;
clReleaseEvent "clReleaseEvent" Cheap [Table(44)] (event: Handle;) -> i32, returned;
clGetEventProfilingInfo "clGetEventProfilingInfo" Cheap [Table(45)] (event: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clFlush "clFlush" Other [Table(46)] (command_queue: Handle;) -> i32, returned;
clFinish "clFinish" Sync [Table(47)] (command_queue: Handle;) -> i32, returned;
clEnqueueReadBuffer "clEnqueueReadBuffer" Submit [Table(48)] (command_queue: Handle; buffer: Handle; blocking_read: u32; offset: usize; size: usize; ptr: *mut c_void; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueWriteBuffer "clEnqueueWriteBuffer" Submit [Table(49)] (command_queue: Handle; buffer: Handle; blocking_write: u32; offset: usize; size: usize; ptr: *const c_void; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueCopyBuffer "clEnqueueCopyBuffer" Submit [Table(50)] (command_queue: Handle; src_buffer: Handle; dst_buffer: Handle; src_offset: usize; dst_offset: usize; size: usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueReadImage "clEnqueueReadImage" Submit [Table(51)] (command_queue: Handle; image: Handle; blocking_read: u32; origin: *const usize; region: *const usize; row_pitch: usize; slice_pitch: usize; ptr: *mut c_void; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueWriteImage "clEnqueueWriteImage" Submit [Table(52)] (command_queue: Handle; image: Handle; blocking_write: u32; origin: *const usize; region: *const usize; input_row_pitch: usize; input_slice_pitch: usize; ptr: *const c_void; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueCopyImage "clEnqueueCopyImage" Submit [Table(53)] (command_queue: Handle; src_image: Handle; dst_image: Handle; src_origin: *const usize; dst_origin: *const usize; region: *const usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueCopyImageToBuffer "clEnqueueCopyImageToBuffer" Submit [Table(54)] (command_queue: Handle; src_image: Handle; dst_buffer: Handle; src_origin: *const usize; region: *const usize; dst_offset: usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueCopyBufferToImage "clEnqueueCopyBufferToImage" Submit [Table(55)] (command_queue: Handle; src_buffer: Handle; dst_image: Handle; src_offset: usize; dst_origin: *const usize; region: *const usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueMapBuffer "clEnqueueMapBuffer" Submit [Table(56)] (command_queue: Handle; buffer: Handle; blocking_map: u32; map_flags: u64; offset: usize; size: usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle; errcode_ret: *mut i32;) -> *mut c_void, through(errcode_ret);
clEnqueueMapImage "clEnqueueMapImage" Submit [Table(57)] (command_queue: Handle; image: Handle; blocking_map: u32; map_flags: u64; origin: *const usize; region: *const usize; image_row_pitch: *mut usize; image_slice_pitch: *mut usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle; errcode_ret: *mut i32;) -> *mut c_void, through(errcode_ret);
clEnqueueUnmapMemObject "clEnqueueUnmapMemObject" Submit [Table(58)] (command_queue: Handle; memobj: Handle; mapped_ptr: *mut c_void; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueNDRangeKernel "clEnqueueNDRangeKernel" Submit [Table(59)] (command_queue: Handle; kernel: Handle; work_dim: u32; global_work_offset: *const usize; global_work_size: *const usize; local_work_size: *const usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueTask "clEnqueueTask" Submit [Table(60)] (command_queue: Handle; kernel: Handle; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueNativeKernel "clEnqueueNativeKernel" Submit [Table(61)] (command_queue: Handle; user_func: usize; args: *mut c_void; cb_args: usize; num_mem_objects: u32; mem_list: *const Handle; args_mem_loc: *const *const c_void; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueMarker "clEnqueueMarker" Submit [Table(62)] (command_queue: Handle; event: *mut Handle;) -> i32, returned;
clEnqueueWaitForEvents "clEnqueueWaitForEvents" Submit [Table(63)] (command_queue: Handle; num_events: u32; event_list: *const Handle;) -> i32, returned;
clEnqueueBarrier "clEnqueueBarrier" Submit [Table(64)] (command_queue: Handle;) -> i32, returned;
clGetExtensionFunctionAddress "clGetExtensionFunctionAddress" Cheap [Table(65)] (func_name: *const u8;) -> *mut c_void, never_fails;
clCreateFromGLBuffer "clCreateFromGLBuffer" Other [Table(66)] (context: Handle; flags: u64; bufobj: u32; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateFromGLTexture2D "clCreateFromGLTexture2D" Other [Table(67)] (context: Handle; flags: u64; target: u32; miplevel: i32; texture: u32; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateFromGLTexture3D "clCreateFromGLTexture3D" Other [Table(68)] (context: Handle; flags: u64; target: u32; miplevel: i32; texture: u32; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateFromGLRenderbuffer "clCreateFromGLRenderbuffer" Other [Table(69)] (context: Handle; flags: u64; renderbuffer: u32; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clGetGLObjectInfo "clGetGLObjectInfo" Cheap [Table(70)] (memobj: Handle; gl_object_type: *mut u32; gl_object_name: *mut u32;) -> i32, returned;
clGetGLTextureInfo "clGetGLTextureInfo" Cheap [Table(71)] (memobj: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clEnqueueAcquireGLObjects "clEnqueueAcquireGLObjects" Submit [Table(72)] (command_queue: Handle; num_objects: u32; mem_objects: *const Handle; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueReleaseGLObjects "clEnqueueReleaseGLObjects" Submit [Table(73)] (command_queue: Handle; num_objects: u32; mem_objects: *const Handle; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clGetGLContextInfoKHR "clGetGLContextInfoKHR" Cheap [Table(74)] (properties: *const isize; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clSetEventCallback "clSetEventCallback" Cheap [Table(81)] (event: Handle; command_exec_callback_type: i32; pfn_notify: usize; user_data: *mut c_void;) -> i32, returned;
clCreateSubBuffer "clCreateSubBuffer" Cheap [Table(82)] (buffer: Handle; flags: u64; buffer_create_type: u32; buffer_create_info: *const c_void; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clSetMemObjectDestructorCallback "clSetMemObjectDestructorCallback" Cheap [Table(83)] (memobj: Handle; pfn_notify: usize; user_data: *mut c_void;) -> i32, returned;
clCreateUserEvent "clCreateUserEvent" Cheap [Table(84)] (context: Handle; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clSetUserEventStatus "clSetUserEventStatus" Other [Table(85)] (event: Handle; execution_status: i32;) -> i32, returned;
clEnqueueReadBufferRect "clEnqueueReadBufferRect" Submit [Table(86)] (command_queue: Handle; buffer: Handle; blocking_read: u32; buffer_origin: *const usize; host_origin: *const usize; region: *const usize; buffer_row_pitch: usize; buffer_slice_pitch: usize; host_row_pitch: usize; host_slice_pitch: usize; ptr: *mut c_void; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueWriteBufferRect "clEnqueueWriteBufferRect" Submit [Table(87)] (command_queue: Handle; buffer: Handle; blocking_write: u32; buffer_origin: *const usize; host_origin: *const usize; region: *const usize; buffer_row_pitch: usize; buffer_slice_pitch: usize; host_row_pitch: usize; host_slice_pitch: usize; ptr: *const c_void; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueCopyBufferRect "clEnqueueCopyBufferRect" Submit [Table(88)] (command_queue: Handle; src_buffer: Handle; dst_buffer: Handle; src_origin: *const usize; dst_origin: *const usize; region: *const usize; src_row_pitch: usize; src_slice_pitch: usize; dst_row_pitch: usize; dst_slice_pitch: usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clCreateSubDevicesEXT "clCreateSubDevicesEXT" Other [Table(89)] (in_device: Handle; properties: *const u64; num_entries: u32; out_devices: *mut Handle; num_devices: *mut u32;) -> i32, returned;
clRetainDeviceEXT "clRetainDeviceEXT" Cheap [Table(90)] (device: Handle;) -> i32, returned;
clReleaseDeviceEXT "clReleaseDeviceEXT" Cheap [Table(91)] (device: Handle;) -> i32, returned;
clCreateEventFromGLsyncKHR "clCreateEventFromGLsyncKHR" Other [Table(92)] (context: Handle; sync: Handle; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateSubDevices "clCreateSubDevices" Other [Table(93)] (in_device: Handle; properties: *const isize; num_devices: u32; out_devices: *mut Handle; num_devices_ret: *mut u32;) -> i32, returned;
clRetainDevice "clRetainDevice" Cheap [Table(94)] (device: Handle;) -> i32, returned;
clReleaseDevice "clReleaseDevice" Cheap [Table(95)] (device: Handle;) -> i32, returned;
clCreateImage "clCreateImage" Allocate [Table(96)] (context: Handle; flags: u64; image_format: *const c_void; image_desc: *const c_void; host_ptr: *mut c_void; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateProgramWithBuiltInKernels "clCreateProgramWithBuiltInKernels" Other [Table(97)] (context: Handle; num_devices: u32; device_list: *const Handle; kernel_names: *const u8; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCompileProgram "clCompileProgram" Build [Table(98)] (program: Handle; num_devices: u32; device_list: *const Handle; options: *const u8; num_input_headers: u32; input_headers: *const Handle; header_include_names: *const *const u8; pfn_notify: usize; user_data: *mut c_void;) -> i32, returned;
clLinkProgram "clLinkProgram" Build [Table(99)] (context: Handle; num_devices: u32; device_list: *const Handle; options: *const u8; num_input_programs: u32; input_programs: *const Handle; pfn_notify: usize; user_data: *mut c_void; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clUnloadPlatformCompiler "clUnloadPlatformCompiler" Other [Table(100)] (platform: Handle;) -> i32, returned;
clGetKernelArgInfo "clGetKernelArgInfo" Cheap [Table(101)] (kernel: Handle; arg_indx: u32; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clEnqueueFillBuffer "clEnqueueFillBuffer" Submit [Table(102)] (command_queue: Handle; buffer: Handle; pattern: *const c_void; pattern_size: usize; offset: usize; size: usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueFillImage "clEnqueueFillImage" Submit [Table(103)] (command_queue: Handle; image: Handle; fill_color: *const c_void; origin: *const usize; region: *const usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueMigrateMemObjects "clEnqueueMigrateMemObjects" Submit [Table(104)] (command_queue: Handle; num_mem_objects: u32; mem_objects: *const Handle; flags: u64; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueMarkerWithWaitList "clEnqueueMarkerWithWaitList" Submit [Table(105)] (command_queue: Handle; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueBarrierWithWaitList "clEnqueueBarrierWithWaitList" Submit [Table(106)] (command_queue: Handle; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clGetExtensionFunctionAddressForPlatform "clGetExtensionFunctionAddressForPlatform" Cheap [Table(107)] (platform: Handle; func_name: *const u8;) -> *mut c_void, never_fails;
clCreateFromGLTexture "clCreateFromGLTexture" Other [Table(108)] (context: Handle; flags: u64; target: u32; miplevel: i32; texture: u32; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateFromEGLImageKHR "clCreateFromEGLImageKHR" Other [Table(119)] (context: Handle; egldisplay: Handle; eglimage: Handle; flags: u64; properties: *const u64; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clEnqueueAcquireEGLObjectsKHR "clEnqueueAcquireEGLObjectsKHR" Submit [Table(120)] (command_queue: Handle; num_objects: u32; mem_objects: *const Handle; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueReleaseEGLObjectsKHR "clEnqueueReleaseEGLObjectsKHR" Submit [Table(121)] (command_queue: Handle; num_objects: u32; mem_objects: *const Handle; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clCreateEventFromEGLSyncKHR "clCreateEventFromEGLSyncKHR" Other [Table(122)] (context: Handle; sync: Handle; display: Handle; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateCommandQueueWithProperties "clCreateCommandQueueWithProperties" Other [Table(123)] (context: Handle; device: Handle; properties: *const u64; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreatePipe "clCreatePipe" Allocate [Table(124)] (context: Handle; flags: u64; pipe_packet_size: u32; pipe_max_packets: u32; properties: *const isize; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clGetPipeInfo "clGetPipeInfo" Cheap [Table(125)] (pipe: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clSVMAlloc "clSVMAlloc" Allocate [Table(126)] (context: Handle; flags: u64; size: usize; alignment: u32;) -> *mut c_void, null_fails;
clSVMFree "clSVMFree" Free [Table(127)] (context: Handle; svm_pointer: *mut c_void;) -> (), never_fails;
clEnqueueSVMFree "clEnqueueSVMFree" Submit [Table(128)] (command_queue: Handle; num_svm_pointers: u32; svm_pointers: *mut *mut c_void; pfn_free_func: usize; user_data: *mut c_void; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueSVMMemcpy "clEnqueueSVMMemcpy" Submit [Table(129)] (command_queue: Handle; blocking_copy: u32; dst_ptr: *mut c_void; src_ptr: *const c_void; size: usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueSVMMemFill "clEnqueueSVMMemFill" Submit [Table(130)] (command_queue: Handle; svm_ptr: *mut c_void; pattern: *const c_void; pattern_size: usize; size: usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueSVMMap "clEnqueueSVMMap" Submit [Table(131)] (command_queue: Handle; blocking_map: u32; flags: u64; svm_ptr: *mut c_void; size: usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueSVMUnmap "clEnqueueSVMUnmap" Submit [Table(132)] (command_queue: Handle; svm_ptr: *mut c_void; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clCreateSamplerWithProperties "clCreateSamplerWithProperties" Other [Table(133)] (context: Handle; sampler_properties: *const u64; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clSetKernelArgSVMPointer "clSetKernelArgSVMPointer" Cheap [Table(134)] (kernel: Handle; arg_index: u32; arg_value: *const c_void;) -> i32, returned;
clSetKernelExecInfo "clSetKernelExecInfo" Cheap [Table(135)] (kernel: Handle; param_name: u32; param_value_size: usize; param_value: *const c_void;) -> i32, returned;
clGetKernelSubGroupInfoKHR "clGetKernelSubGroupInfoKHR" Cheap [Table(136)] (in_kernel: Handle; in_device: Handle; param_name: u32; input_value_size: usize; input_value: *const c_void; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clCloneKernel "clCloneKernel" Other [Table(137)] (source_kernel: Handle; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateProgramWithIL "clCreateProgramWithIL" Other [Table(138)] (context: Handle; il: *const c_void; length: usize; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clEnqueueSVMMigrateMem "clEnqueueSVMMigrateMem" Submit [Table(139)] (command_queue: Handle; num_svm_pointers: u32; svm_pointers: *const *const c_void; sizes: *const usize; flags: u64; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clGetDeviceAndHostTimer "clGetDeviceAndHostTimer" Cheap [Table(140)] (device: Handle; device_timestamp: *mut u64; host_timestamp: *mut u64;) -> i32, returned;
clGetHostTimer "clGetHostTimer" Cheap [Table(141)] (device: Handle; host_timestamp: *mut u64;) -> i32, returned;
clGetKernelSubGroupInfo "clGetKernelSubGroupInfo" Cheap [Table(142)] (kernel: Handle; device: Handle; param_name: u32; input_value_size: usize; input_value: *const c_void; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clSetDefaultDeviceCommandQueue "clSetDefaultDeviceCommandQueue" Other [Table(143)] (context: Handle; device: Handle; command_queue: Handle;) -> i32, returned;
clSetProgramReleaseCallback "clSetProgramReleaseCallback" Cheap [Table(144)] (program: Handle; pfn_notify: usize; user_data: *mut c_void;) -> i32, returned;
clSetProgramSpecializationConstant "clSetProgramSpecializationConstant" Other [Table(145)] (program: Handle; spec_id: u32; spec_size: usize; spec_value: *const c_void;) -> i32, returned;
clCreateBufferWithProperties "clCreateBufferWithProperties" Allocate [Table(146)] (context: Handle; properties: *const u64; flags: u64; size: usize; host_ptr: *mut c_void; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateImageWithProperties "clCreateImageWithProperties" Allocate [Table(147)] (context: Handle; properties: *const u64; flags: u64; image_format: *const c_void; image_desc: *const c_void; host_ptr: *mut c_void; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clSetContextDestructorCallback "clSetContextDestructorCallback" Cheap [Table(148)] (context: Handle; pfn_notify: usize; user_data: *mut c_void;) -> i32, returned;
clGetKernelSuggestedLocalWorkSize "clGetKernelSuggestedLocalWorkSize" Cheap [Table(149)] (command_queue: Handle; kernel: Handle; work_dim: u32; global_work_offset: *const usize; global_work_size: *const usize; suggested_local_work_size: *mut usize;) -> i32, returned;
clCreateCommandBufferKHR "clCreateCommandBufferKHR" Other [Lookup] (num_queues: u32; queues: *const Handle; properties: *const u64; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clFinalizeCommandBufferKHR "clFinalizeCommandBufferKHR" Other [Lookup] (command_buffer: Handle;) -> i32, returned;
clRetainCommandBufferKHR "clRetainCommandBufferKHR" Cheap [Lookup] (command_buffer: Handle;) -> i32, returned;
clReleaseCommandBufferKHR "clReleaseCommandBufferKHR" Cheap [Lookup] (command_buffer: Handle;) -> i32, returned;
clEnqueueCommandBufferKHR "clEnqueueCommandBufferKHR" Submit [Lookup] (num_queues: u32; queues: *mut Handle; command_buffer: Handle; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clCommandBarrierWithWaitListKHR "clCommandBarrierWithWaitListKHR" Cheap [Revision(1)] (command_buffer: Handle; command_queue: Handle; properties: *const u64; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandBarrierWithWaitListKHR_0 "clCommandBarrierWithWaitListKHR" Cheap [Revision(0)] (command_buffer: Handle; command_queue: Handle; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandCopyBufferKHR "clCommandCopyBufferKHR" Cheap [Revision(1)] (command_buffer: Handle; command_queue: Handle; properties: *const u64; src_buffer: Handle; dst_buffer: Handle; src_offset: usize; dst_offset: usize; size: usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandCopyBufferKHR_0 "clCommandCopyBufferKHR" Cheap [Revision(0)] (command_buffer: Handle; command_queue: Handle; src_buffer: Handle; dst_buffer: Handle; src_offset: usize; dst_offset: usize; size: usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandCopyBufferRectKHR "clCommandCopyBufferRectKHR" Cheap [Revision(1)] (command_buffer: Handle; command_queue: Handle; properties: *const u64; src_buffer: Handle; dst_buffer: Handle; src_origin: *const usize; dst_origin: *const usize; region: *const usize; src_row_pitch: usize; src_slice_pitch: usize; dst_row_pitch: usize; dst_slice_pitch: usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandCopyBufferRectKHR_0 "clCommandCopyBufferRectKHR" Cheap [Revision(0)] (command_buffer: Handle; command_queue: Handle; src_buffer: Handle; dst_buffer: Handle; src_origin: *const usize; dst_origin: *const usize; region: *const usize; src_row_pitch: usize; src_slice_pitch: usize; dst_row_pitch: usize; dst_slice_pitch: usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandCopyBufferToImageKHR "clCommandCopyBufferToImageKHR" Cheap [Revision(1)] (command_buffer: Handle; command_queue: Handle; properties: *const u64; src_buffer: Handle; dst_image: Handle; src_offset: usize; dst_origin: *const usize; region: *const usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandCopyBufferToImageKHR_0 "clCommandCopyBufferToImageKHR" Cheap [Revision(0)] (command_buffer: Handle; command_queue: Handle; src_buffer: Handle; dst_image: Handle; src_offset: usize; dst_origin: *const usize; region: *const usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandCopyImageKHR "clCommandCopyImageKHR" Cheap [Revision(1)] (command_buffer: Handle; command_queue: Handle; properties: *const u64; src_image: Handle; dst_image: Handle; src_origin: *const usize; dst_origin: *const usize; region: *const usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandCopyImageKHR_0 "clCommandCopyImageKHR" Cheap [Revision(0)] (command_buffer: Handle; command_queue: Handle; src_image: Handle; dst_image: Handle; src_origin: *const usize; dst_origin: *const usize; region: *const usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandCopyImageToBufferKHR "clCommandCopyImageToBufferKHR" Cheap [Revision(1)] (command_buffer: Handle; command_queue: Handle; properties: *const u64; src_image: Handle; dst_buffer: Handle; src_origin: *const usize; region: *const usize; dst_offset: usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandCopyImageToBufferKHR_0 "clCommandCopyImageToBufferKHR" Cheap [Revision(0)] (command_buffer: Handle; command_queue: Handle; src_image: Handle; dst_buffer: Handle; src_origin: *const usize; region: *const usize; dst_offset: usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandFillBufferKHR "clCommandFillBufferKHR" Cheap [Revision(1)] (command_buffer: Handle; command_queue: Handle; properties: *const u64; buffer: Handle; pattern: *const c_void; pattern_size: usize; offset: usize; size: usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandFillBufferKHR_0 "clCommandFillBufferKHR" Cheap [Revision(0)] (command_buffer: Handle; command_queue: Handle; buffer: Handle; pattern: *const c_void; pattern_size: usize; offset: usize; size: usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandFillImageKHR "clCommandFillImageKHR" Cheap [Revision(1)] (command_buffer: Handle; command_queue: Handle; properties: *const u64; image: Handle; fill_color: *const c_void; origin: *const usize; region: *const usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandFillImageKHR_0 "clCommandFillImageKHR" Cheap [Revision(0)] (command_buffer: Handle; command_queue: Handle; image: Handle; fill_color: *const c_void; origin: *const usize; region: *const usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandNDRangeKernelKHR "clCommandNDRangeKernelKHR" Cheap [Lookup] (command_buffer: Handle; command_queue: Handle; properties: *const u64; kernel: Handle; work_dim: u32; global_work_offset: *const usize; global_work_size: *const usize; local_work_size: *const usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clGetCommandBufferInfoKHR "clGetCommandBufferInfoKHR" Cheap [Lookup] (command_buffer: Handle; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clCommandSVMMemcpyKHR "clCommandSVMMemcpyKHR" Cheap [Revision(1)] (command_buffer: Handle; command_queue: Handle; properties: *const u64; dst_ptr: *mut c_void; src_ptr: *const c_void; size: usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandSVMMemcpyKHR_0 "clCommandSVMMemcpyKHR" Cheap [Revision(0)] (command_buffer: Handle; command_queue: Handle; dst_ptr: *mut c_void; src_ptr: *const c_void; size: usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandSVMMemFillKHR "clCommandSVMMemFillKHR" Cheap [Revision(1)] (command_buffer: Handle; command_queue: Handle; properties: *const u64; svm_ptr: *mut c_void; pattern: *const c_void; pattern_size: usize; size: usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clCommandSVMMemFillKHR_0 "clCommandSVMMemFillKHR" Cheap [Revision(0)] (command_buffer: Handle; command_queue: Handle; svm_ptr: *mut c_void; pattern: *const c_void; pattern_size: usize; size: usize; num_sync_points_in_wait_list: u32; sync_point_wait_list: *const u32; sync_point: *mut u32; mutable_handle: *mut Handle;) -> i32, returned;
clIcdGetPlatformIDsKHR "clIcdGetPlatformIDsKHR" Other [Lookup] (num_entries: u32; platforms: *mut Handle; num_platforms: *mut u32;) -> i32, returned;
clCreateProgramWithILKHR "clCreateProgramWithILKHR" Other [Lookup] (context: Handle; il: *const c_void; length: usize; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateCommandQueueWithPropertiesKHR "clCreateCommandQueueWithPropertiesKHR" Other [Lookup] (context: Handle; device: Handle; properties: *const u64; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clGetKernelSuggestedLocalWorkSizeKHR "clGetKernelSuggestedLocalWorkSizeKHR" Cheap [Lookup] (command_queue: Handle; kernel: Handle; work_dim: u32; global_work_offset: *const usize; global_work_size: *const usize; suggested_local_work_size: *mut usize;) -> i32, returned;
clEnqueueAcquireExternalMemObjectsKHR "clEnqueueAcquireExternalMemObjectsKHR" Submit [Lookup] (command_queue: Handle; num_mem_objects: u32; mem_objects: *const Handle; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueReleaseExternalMemObjectsKHR "clEnqueueReleaseExternalMemObjectsKHR" Submit [Lookup] (command_queue: Handle; num_mem_objects: u32; mem_objects: *const Handle; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clHostMemAllocINTEL "clHostMemAllocINTEL" Allocate [Lookup] (context: Handle; properties: *const u64; size: usize; alignment: u32; errcode_ret: *mut i32;) -> *mut c_void, through(errcode_ret);
clDeviceMemAllocINTEL "clDeviceMemAllocINTEL" Allocate [Lookup] (context: Handle; device: Handle; properties: *const u64; size: usize; alignment: u32; errcode_ret: *mut i32;) -> *mut c_void, through(errcode_ret);
clSharedMemAllocINTEL "clSharedMemAllocINTEL" Allocate [Lookup] (context: Handle; device: Handle; properties: *const u64; size: usize; alignment: u32; errcode_ret: *mut i32;) -> *mut c_void, through(errcode_ret);
clMemFreeINTEL "clMemFreeINTEL" Free [Lookup] (context: Handle; ptr: *mut c_void;) -> i32, returned;
clMemBlockingFreeINTEL "clMemBlockingFreeINTEL" Free [Lookup] (context: Handle; ptr: *mut c_void;) -> i32, returned;
clGetMemAllocInfoINTEL "clGetMemAllocInfoINTEL" Cheap [Lookup] (context: Handle; ptr: *const c_void; param_name: u32; param_value_size: usize; param_value: *mut c_void; param_value_size_ret: *mut usize;) -> i32, returned;
clSetKernelArgMemPointerINTEL "clSetKernelArgMemPointerINTEL" Cheap [Lookup] (kernel: Handle; arg_index: u32; arg_value: *const c_void;) -> i32, returned;
clEnqueueMemFillINTEL "clEnqueueMemFillINTEL" Submit [Lookup] (command_queue: Handle; dst_ptr: *mut c_void; pattern: *const c_void; pattern_size: usize; size: usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueMemcpyINTEL "clEnqueueMemcpyINTEL" Submit [Lookup] (command_queue: Handle; blocking: u32; dst_ptr: *mut c_void; src_ptr: *const c_void; size: usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueMemAdviseINTEL "clEnqueueMemAdviseINTEL" Submit [Lookup] (command_queue: Handle; ptr: *const c_void; size: usize; advice: u32; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueMigrateMemINTEL "clEnqueueMigrateMemINTEL" Submit [Lookup] (command_queue: Handle; ptr: *const c_void; size: usize; flags: u64; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueMemsetINTEL "clEnqueueMemsetINTEL" Submit [Lookup] (command_queue: Handle; dst_ptr: *mut c_void; value: i32; size: usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clCreateBufferWithPropertiesINTEL "clCreateBufferWithPropertiesINTEL" Allocate [Lookup] (context: Handle; properties: *const u64; flags: u64; size: usize; host_ptr: *mut c_void; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreateFromVA_APIMediaSurfaceINTEL "clCreateFromVA_APIMediaSurfaceINTEL" Other [Lookup] (context: Handle; flags: u64; surface: *mut u32; plane: u32; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clEnqueueAcquireVA_APIMediaSurfacesINTEL "clEnqueueAcquireVA_APIMediaSurfacesINTEL" Submit [Lookup] (command_queue: Handle; num_objects: u32; mem_objects: *const Handle; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueReleaseVA_APIMediaSurfacesINTEL "clEnqueueReleaseVA_APIMediaSurfacesINTEL" Submit [Lookup] (command_queue: Handle; num_objects: u32; mem_objects: *const Handle; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clEnqueueNDCountKernelINTEL "clEnqueueNDCountKernelINTEL" Submit [Lookup] (command_queue: Handle; kernel: Handle; work_dim: u32; global_work_offset: *const usize; work_group_count: *const usize; local_work_size: *const usize; num_events_in_wait_list: u32; event_wait_list: *const Handle; event: *mut Handle;) -> i32, returned;
clCreateImageWithPropertiesINTEL "clCreateImageWithPropertiesINTEL" Allocate [Lookup] (context: Handle; properties: *const u64; flags: u64; image_format: *const c_void; image_desc: *const c_void; host_ptr: *mut c_void; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
clCreatePerfCountersCommandQueueINTEL "clCreatePerfCountersCommandQueueINTEL" Other [Lookup] (context: Handle; device: Handle; properties: u64; configuration: u32; errcode_ret: *mut i32;) -> Handle, through(errcode_ret);
} }; }

pub const ERRORS: &[(i32, &str)] = &[
    (-1, "CL_DEVICE_NOT_FOUND"),
    (-2, "CL_DEVICE_NOT_AVAILABLE"),
    (-3, "CL_COMPILER_NOT_AVAILABLE"),
    (-4, "CL_MEM_OBJECT_ALLOCATION_FAILURE"),
    (-5, "CL_OUT_OF_RESOURCES"),
    (-6, "CL_OUT_OF_HOST_MEMORY"),
    (-7, "CL_PROFILING_INFO_NOT_AVAILABLE"),
    (-8, "CL_MEM_COPY_OVERLAP"),
    (-9, "CL_IMAGE_FORMAT_MISMATCH"),
    (-10, "CL_IMAGE_FORMAT_NOT_SUPPORTED"),
    (-11, "CL_BUILD_PROGRAM_FAILURE"),
    (-12, "CL_MAP_FAILURE"),
    (-13, "CL_MISALIGNED_SUB_BUFFER_OFFSET"),
    (-14, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"),
    (-15, "CL_COMPILE_PROGRAM_FAILURE"),
    (-16, "CL_LINKER_NOT_AVAILABLE"),
    (-17, "CL_LINK_PROGRAM_FAILURE"),
    (-18, "CL_DEVICE_PARTITION_FAILED"),
    (-19, "CL_KERNEL_ARG_INFO_NOT_AVAILABLE"),
    (-30, "CL_INVALID_VALUE"),
    (-31, "CL_INVALID_DEVICE_TYPE"),
    (-32, "CL_INVALID_PLATFORM"),
    (-33, "CL_INVALID_DEVICE"),
    (-34, "CL_INVALID_CONTEXT"),
    (-35, "CL_INVALID_QUEUE_PROPERTIES"),
    (-36, "CL_INVALID_COMMAND_QUEUE"),
    (-37, "CL_INVALID_HOST_PTR"),
    (-38, "CL_INVALID_MEM_OBJECT"),
    (-39, "CL_INVALID_IMAGE_FORMAT_DESCRIPTOR"),
    (-40, "CL_INVALID_IMAGE_SIZE"),
    (-41, "CL_INVALID_SAMPLER"),
    (-42, "CL_INVALID_BINARY"),
    (-43, "CL_INVALID_BUILD_OPTIONS"),
    (-44, "CL_INVALID_PROGRAM"),
    (-45, "CL_INVALID_PROGRAM_EXECUTABLE"),
    (-46, "CL_INVALID_KERNEL_NAME"),
    (-47, "CL_INVALID_KERNEL_DEFINITION"),
    (-48, "CL_INVALID_KERNEL"),
    (-49, "CL_INVALID_ARG_INDEX"),
    (-50, "CL_INVALID_ARG_VALUE"),
    (-51, "CL_INVALID_ARG_SIZE"),
    (-52, "CL_INVALID_KERNEL_ARGS"),
    (-53, "CL_INVALID_WORK_DIMENSION"),
    (-54, "CL_INVALID_WORK_GROUP_SIZE"),
    (-55, "CL_INVALID_WORK_ITEM_SIZE"),
    (-56, "CL_INVALID_GLOBAL_OFFSET"),
    (-57, "CL_INVALID_EVENT_WAIT_LIST"),
    (-58, "CL_INVALID_EVENT"),
    (-59, "CL_INVALID_OPERATION"),
    (-60, "CL_INVALID_GL_OBJECT"),
    (-61, "CL_INVALID_BUFFER_SIZE"),
    (-62, "CL_INVALID_MIP_LEVEL"),
    (-63, "CL_INVALID_GLOBAL_WORK_SIZE"),
    (-64, "CL_INVALID_PROPERTY"),
    (-65, "CL_INVALID_IMAGE_DESCRIPTOR"),
    (-66, "CL_INVALID_COMPILER_OPTIONS"),
    (-67, "CL_INVALID_LINKER_OPTIONS"),
    (-68, "CL_INVALID_DEVICE_PARTITION_COUNT"),
    (-69, "CL_INVALID_PIPE_SIZE"),
    (-70, "CL_INVALID_DEVICE_QUEUE"),
    (-71, "CL_INVALID_SPEC_ID"),
    (-72, "CL_MAX_SIZE_RESTRICTION_EXCEEDED"),
    (-1000, "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR"),
    (-1093, "CL_INVALID_EGL_OBJECT_KHR"),
    (-1092, "CL_EGL_RESOURCE_NOT_ACQUIRED_KHR"),
    (-1138, "CL_INVALID_COMMAND_BUFFER_KHR"),
    (-1139, "CL_INVALID_SYNC_POINT_WAIT_LIST_KHR"),
    (-1140, "CL_INCOMPATIBLE_COMMAND_QUEUE_KHR"),
    (-1141, "CL_INVALID_MUTABLE_COMMAND_KHR"),
    (-1001, "CL_PLATFORM_NOT_FOUND_KHR"),
    (-1121, "CL_CONTEXT_TERMINATED_KHR"),
    (-1057, "CL_DEVICE_PARTITION_FAILED_EXT"),
    (-1058, "CL_INVALID_PARTITION_COUNT_EXT"),
    (-1059, "CL_INVALID_PARTITION_NAME_EXT"),
    (-1142, "CL_INVALID_SEMAPHORE_KHR"),
    (-1108, "CL_COMMAND_TERMINATED_ITSELF_WITH_FAILURE_ARM"),
    (-1094, "CL_INVALID_ACCELERATOR_INTEL"),
    (-1095, "CL_INVALID_ACCELERATOR_TYPE_INTEL"),
    (-1096, "CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL"),
    (-1097, "CL_ACCELERATOR_TYPE_NOT_SUPPORTED_INTEL"),
    (-1126, "CL_CANCELLED_IMG"),
    (-1127, "CL_PAGE_FAULT_IMG"),
    (-1128, "CL_SAFETY_FAULT_IMG"),
    (-1129, "CL_GENERAL_FAULT_IMG"),
    (-1130, "CL_ECC_UNRECOVERED_IMG"),
    (-1098, "CL_INVALID_VA_API_MEDIA_ADAPTER_INTEL"),
    (-1099, "CL_INVALID_VA_API_MEDIA_SURFACE_INTEL"),
    (-1100, "CL_VA_API_MEDIA_SURFACE_ALREADY_ACQUIRED_INTEL"),
    (-1101, "CL_VA_API_MEDIA_SURFACE_NOT_ACQUIRED_INTEL"),
];
