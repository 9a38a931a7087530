//! The values of OpenCL's that we use, under its own names.

pub const CL_PROFILING_INFO_NOT_AVAILABLE: i32 = -7;
pub const CL_BUILD_PROGRAM_FAILURE: i32 = -11;
pub const CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: i32 = -14;
pub const CL_COMPILE_PROGRAM_FAILURE: i32 = -15;
pub const CL_LINK_PROGRAM_FAILURE: i32 = -17;
pub const CL_INVALID_VALUE: i32 = -30;
pub const CL_INVALID_BUILD_OPTIONS: i32 = -43;
pub const CL_INVALID_COMPILER_OPTIONS: i32 = -66;
pub const CL_PLATFORM_NOT_FOUND_KHR: i32 = -1001;

pub const CL_PLATFORM_PROFILE: u32 = 0x0900;
pub const CL_PLATFORM_VERSION: u32 = 0x0901;
pub const CL_PLATFORM_NAME: u32 = 0x0902;
pub const CL_PLATFORM_EXTENSIONS: u32 = 0x0904;
pub const CL_PLATFORM_ICD_SUFFIX_KHR: u32 = 0x0920;

pub const CL_DEVICE_TYPE_CPU: u64 = 1 << 1;
pub const CL_DEVICE_TYPE_GPU: u64 = 1 << 2;
pub const CL_DEVICE_TYPE_ALL: u64 = 0xffff_ffff;
pub const CL_DEVICE_TYPE: u32 = 0x1000;
pub const CL_DEVICE_GLOBAL_MEM_SIZE: u32 = 0x101f;
pub const CL_DEVICE_NAME: u32 = 0x102b;
pub const CL_DRIVER_VERSION: u32 = 0x102d;
pub const CL_DEVICE_VERSION: u32 = 0x102f;
pub const CL_DEVICE_PLATFORM: u32 = 0x1031;
pub const CL_DEVICE_HOST_UNIFIED_MEMORY: u32 = 0x1035;
pub const CL_DEVICE_PARENT_DEVICE: u32 = 0x1042;
pub const CL_DEVICE_EXTENSIONS_WITH_VERSION: u32 = 0x1060;
pub const CL_DEVICE_UUID_KHR: u32 = 0x106a;
pub const CL_DEVICE_IP_VERSION_INTEL: u32 = 0x4250;

pub const CL_CONTEXT_DEVICES: u32 = 0x1081;

pub const CL_QUEUE_CONTEXT: u32 = 0x1090;
pub const CL_QUEUE_DEVICE: u32 = 0x1091;
pub const CL_QUEUE_REFERENCE_COUNT: u32 = 0x1092;
pub const CL_QUEUE_PROPERTIES: u32 = 0x1093;
pub const CL_QUEUE_PROPERTIES_ARRAY: u32 = 0x1098;
pub const CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE: u64 = 1;
pub const CL_QUEUE_PROFILING_ENABLE: u64 = 1 << 1;
pub const CL_QUEUE_ON_DEVICE: u64 = 1 << 2;

pub const CL_MEM_WRITE_ONLY: u64 = 1 << 1;
pub const CL_MEM_READ_ONLY: u64 = 1 << 2;
pub const CL_MEM_USE_HOST_PTR: u64 = 1 << 3;
pub const CL_MEM_COPY_HOST_PTR: u64 = 1 << 5;
pub const CL_MEM_SVM_FINE_GRAIN_BUFFER: u64 = 1 << 10;
pub const CL_MAP_READ: u64 = 1;
pub const CL_MEM_FLAGS: u32 = 0x1101;
pub const CL_MEM_SIZE: u32 = 0x1102;
pub const CL_MEM_HOST_PTR: u32 = 0x1103;
pub const CL_MEM_ASSOCIATED_MEMOBJECT: u32 = 0x1107;
pub const CL_MEM_USES_SVM_POINTER: u32 = 0x1109;
pub const CL_MEM_OBJECT_IMAGE2D: u32 = 0x10f1;
pub const CL_MEM_OBJECT_IMAGE3D: u32 = 0x10f2;
pub const CL_MEM_OBJECT_IMAGE2D_ARRAY: u32 = 0x10f3;
pub const CL_MEM_OBJECT_IMAGE1D_ARRAY: u32 = 0x10f5;
pub const CL_IMAGE_ELEMENT_SIZE: u32 = 0x1111;
pub const CL_MIGRATE_MEM_OBJECT_HOST: u64 = 1;
pub const CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED: u64 = 1 << 1;

pub const CL_PROGRAM_DEVICES: u32 = 0x1163;
pub const CL_PROGRAM_NUM_KERNELS: u32 = 0x1167;
pub const CL_PROGRAM_BINARY_SIZES: u32 = 0x1165;
pub const CL_PROGRAM_BINARIES: u32 = 0x1166;
pub const CL_PROGRAM_BUILD_LOG: u32 = 0x1183;
pub const CL_KERNEL_FUNCTION_NAME: u32 = 0x1190;
pub const CL_KERNEL_ARG_ADDRESS_QUALIFIER: u32 = 0x1196;
pub const CL_KERNEL_ARG_TYPE_QUALIFIER: u32 = 0x1199;
pub const CL_KERNEL_ARG_ADDRESS_GLOBAL: u64 = 0x119b;
pub const CL_KERNEL_ARG_ADDRESS_CONSTANT: u64 = 0x119d;
pub const CL_KERNEL_ARG_TYPE_CONST: u64 = 1;

pub const CL_EVENT_COMMAND_QUEUE: u32 = 0x11d0;
pub const CL_EVENT_REFERENCE_COUNT: u32 = 0x11d2;
pub const CL_EVENT_COMMAND_EXECUTION_STATUS: u32 = 0x11d3;
pub const CL_COMPLETE: i32 = 0;

pub const CL_PROFILING_COMMAND_QUEUED: u32 = 0x1280;
pub const CL_PROFILING_COMMAND_START: u32 = 0x1282;
pub const CL_PROFILING_COMMAND_END: u32 = 0x1283;

/// What an ICD 2.0 driver puts in two entries of its dispatch table, in place of functions.
pub const CL_ICD2_TAG_KHR: usize = 0x4f50_454e_434c_3331;

#[cfg(test)]
mod tests {
    /// Has the C compiler compare each constant with the installed headers'.
    #[test]
    fn constants_have_the_values_of_the_headers() {
        let mut program = "#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl_ext.h>\n".to_owned();
        for line in include_str!("constants.rs").lines().filter_map(|line| line.strip_prefix("pub const ")) {
            let (name, value) = (line.split(':').next().unwrap(), line.split(" = ").nth(1).unwrap());
            let value = value.replace(['_', ';'], "");
            // Debian 12's headers are older than ICD 2.0.
            if name != "CL_ICD2_TAG_KHR" {
                program += &format!("_Static_assert({name} == ({value}), \"{name}\");\n");
            }
        }
        assert!(program.lines().count() > 30);
        let script = "printf %s \"$0\" | cc -fsyntax-only -x c -";
        assert!(std::process::Command::new("sh").args(["-c", script, &program]).status().unwrap().success());
    }
}
