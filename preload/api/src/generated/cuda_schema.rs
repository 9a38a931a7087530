// Written by `generator/generate.py cuda`. Change the overlay, not this file.

const CUmodule: Type = Handle(0);
const CUfunction: Type = Handle(1);
const CUevent: Type = Handle(2);
const CUstream: Type = Handle(3);
const CUcontext: Type = Handle(4);
const CUarray: Type = Handle(5);
const CUlinkState: Type = Handle(6);
const CUgraph: Type = Handle(7);
const CUgraphExec: Type = Handle(8);
const CUgraphNode: Type = Handle(9);
const CUmemoryPool: Type = Handle(10);
const CUlibrary: Type = Handle(11);
const CUkernel: Type = Handle(12);
const CUmemorytype: Type = Enum(0);
const CUstreamCaptureMode: Type = Enum(1);
const CUmemLocationType: Type = Enum(2);
const CUDA_MEMCPY2D: Type = Struct(120);
const CUDA_MEMCPY3D: Type = Struct(121);
const CUDA_MEMCPY3D_PEER: Type = Struct(122);
const CUlaunchConfig: Type = Struct(123);
const CUmemLocation: Type = Struct(124);

const HANDLES: &[&str] = &["module", "kernel", "event", "stream", "context", "array", "link", "graph", "graph_exec", "node", "pool", "library", "kernel"];

const ENUMS: &[Names] = &[
    Names { size: 4, is_flags: false, names: &[(0x1, "CU_MEMORYTYPE_HOST"), (0x2, "CU_MEMORYTYPE_DEVICE"), (0x3, "CU_MEMORYTYPE_ARRAY"), (0x4, "CU_MEMORYTYPE_UNIFIED")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "CU_STREAM_CAPTURE_MODE_GLOBAL"), (0x1, "CU_STREAM_CAPTURE_MODE_THREAD_LOCAL"), (0x2, "CU_STREAM_CAPTURE_MODE_RELAXED")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "CU_MEM_LOCATION_TYPE_INVALID"), (0x1, "CU_MEM_LOCATION_TYPE_DEVICE"), (0x2, "CU_MEM_LOCATION_TYPE_HOST"), (0x3, "CU_MEM_LOCATION_TYPE_HOST_NUMA"), (0x4, "CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT"), (0x7fffffff, "CU_MEM_LOCATION_TYPE_MAX")] },
];

const LAYOUTS: &[Layout] = &[
    l("cuCtxSynchronize", 0, Signed(4), true, &[]),
    l("cuModuleLoad", 16, Signed(4), true, &[f("module", 0, CUmodule, Out(Fixed(1))), f("fname", 8, Text, Value)]),
    l("cuModuleLoadData", 16, Signed(4), true, &[f("module", 0, CUmodule, Out(Fixed(1))), f("image", 8, Address, Value)]),
    l("cuModuleLoadDataEx", 40, Signed(4), true, &[f("module", 0, CUmodule, Out(Fixed(1))), f("image", 8, Address, Value), f("numOptions", 16, Unsigned(4), Value), f("options", 24, Address, Value), f("optionValues", 32, Address, Value)]),
    l("cuModuleLoadFatBinary", 16, Signed(4), true, &[f("module", 0, CUmodule, Out(Fixed(1))), f("fatCubin", 8, Address, Value)]),
    l("cuModuleUnload", 8, Signed(4), true, &[f("hmod", 0, CUmodule, Value)]),
    l("cuModuleGetFunction", 24, Signed(4), false, &[f("hfunc", 0, CUfunction, Out(Fixed(1))), f("hmod", 8, CUmodule, Value), f("name", 16, Text, Value)]),
    l("cuMemFreeHost", 8, Signed(4), true, &[f("p", 0, Address, Value)]),
    l("cuMemHostAlloc", 24, Signed(4), true, &[f("pp", 0, Address, Out(Fixed(1))), f("bytesize", 8, Unsigned(8), Value), f("Flags", 16, Unsigned(4), Value)]),
    l("cuEventCreate", 16, Signed(4), true, &[f("phEvent", 0, CUevent, Out(Fixed(1))), f("Flags", 8, Unsigned(4), Value)]),
    l("cuEventRecord", 16, Signed(4), true, &[f("hEvent", 0, CUevent, Value), f("hStream", 8, CUstream, Value)]),
    l("cuEventQuery", 8, Signed(4), true, &[f("hEvent", 0, CUevent, Value)]),
    l("cuEventSynchronize", 8, Signed(4), true, &[f("hEvent", 0, CUevent, Value)]),
    l("cuStreamCreate", 16, Signed(4), true, &[f("phStream", 0, CUstream, Out(Fixed(1))), f("Flags", 8, Unsigned(4), Value)]),
    l("cuStreamQuery", 8, Signed(4), true, &[f("hStream", 0, CUstream, Value)]),
    l("cuStreamSynchronize", 8, Signed(4), true, &[f("hStream", 0, CUstream, Value)]),
    l("cuMemsetD8Async", 32, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("uc", 8, Unsigned(1), Value), f("N", 16, Unsigned(8), Value), f("hStream", 24, CUstream, Value)]),
    l("cuMemsetD16Async", 32, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("us", 8, Unsigned(2), Value), f("N", 16, Unsigned(8), Value), f("hStream", 24, CUstream, Value)]),
    l("cuMemsetD32Async", 32, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("ui", 8, Unsigned(4), Value), f("N", 16, Unsigned(8), Value), f("hStream", 24, CUstream, Value)]),
    l("cuMemsetD2D8Async", 48, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("dstPitch", 8, Unsigned(8), Value), f("uc", 16, Unsigned(1), Value), f("Width", 24, Unsigned(8), Value), f("Height", 32, Unsigned(8), Value), f("hStream", 40, CUstream, Value)]),
    l("cuMemsetD2D16Async", 48, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("dstPitch", 8, Unsigned(8), Value), f("us", 16, Unsigned(2), Value), f("Width", 24, Unsigned(8), Value), f("Height", 32, Unsigned(8), Value), f("hStream", 40, CUstream, Value)]),
    l("cuMemsetD2D32Async", 48, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("dstPitch", 8, Unsigned(8), Value), f("ui", 16, Unsigned(4), Value), f("Width", 24, Unsigned(8), Value), f("Height", 32, Unsigned(8), Value), f("hStream", 40, CUstream, Value)]),
    l("cuCtxCreate", 16, Signed(4), true, &[f("pctx", 0, CUcontext, Out(Fixed(1))), f("flags", 8, Unsigned(4), Value), f("dev", 12, Signed(4), Value)]),
    l("cuMemAlloc", 16, Signed(4), true, &[f("dptr", 0, Address, Out(Fixed(1))), f("bytesize", 8, Unsigned(8), Value)]),
    l("cuMemAllocPitch", 40, Signed(4), true, &[f("dptr", 0, Address, Out(Fixed(1))), f("pPitch", 8, Unsigned(8), Out(Fixed(1))), f("WidthInBytes", 16, Unsigned(8), Value), f("Height", 24, Unsigned(8), Value), f("ElementSizeBytes", 32, Unsigned(4), Value)]),
    l("cuMemFree", 8, Signed(4), true, &[f("dptr", 0, Address, Value)]),
    l("cuMemsetD8", 24, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("uc", 8, Unsigned(1), Value), f("N", 16, Unsigned(8), Value)]),
    l("cuMemsetD16", 24, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("us", 8, Unsigned(2), Value), f("N", 16, Unsigned(8), Value)]),
    l("cuMemsetD32", 24, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("ui", 8, Unsigned(4), Value), f("N", 16, Unsigned(8), Value)]),
    l("cuMemsetD2D8", 40, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("dstPitch", 8, Unsigned(8), Value), f("uc", 16, Unsigned(1), Value), f("Width", 24, Unsigned(8), Value), f("Height", 32, Unsigned(8), Value)]),
    l("cuMemsetD2D16", 40, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("dstPitch", 8, Unsigned(8), Value), f("us", 16, Unsigned(2), Value), f("Width", 24, Unsigned(8), Value), f("Height", 32, Unsigned(8), Value)]),
    l("cuMemsetD2D32", 40, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("dstPitch", 8, Unsigned(8), Value), f("ui", 16, Unsigned(4), Value), f("Width", 24, Unsigned(8), Value), f("Height", 32, Unsigned(8), Value)]),
    l("cuMemcpyHtoD", 24, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("srcHost", 8, Address, Value), f("ByteCount", 16, Unsigned(8), Value)]),
    l("cuMemcpyHtoDAsync", 32, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("srcHost", 8, Address, Value), f("ByteCount", 16, Unsigned(8), Value), f("hStream", 24, CUstream, Value)]),
    l("cuMemcpyDtoH", 24, Signed(4), true, &[f("dstHost", 0, Address, Value), f("srcDevice", 8, Address, Value), f("ByteCount", 16, Unsigned(8), Value)]),
    l("cuMemcpyDtoHAsync", 32, Signed(4), true, &[f("dstHost", 0, Address, Value), f("srcDevice", 8, Address, Value), f("ByteCount", 16, Unsigned(8), Value), f("hStream", 24, CUstream, Value)]),
    l("cuMemcpyDtoD", 24, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("srcDevice", 8, Address, Value), f("ByteCount", 16, Unsigned(8), Value)]),
    l("cuMemcpyDtoDAsync", 32, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("srcDevice", 8, Address, Value), f("ByteCount", 16, Unsigned(8), Value), f("hStream", 24, CUstream, Value)]),
    l("cuMemcpyAtoH", 32, Signed(4), true, &[f("dstHost", 0, Address, Value), f("srcArray", 8, CUarray, Value), f("srcOffset", 16, Unsigned(8), Value), f("ByteCount", 24, Unsigned(8), Value)]),
    l("cuMemcpyAtoHAsync", 40, Signed(4), true, &[f("dstHost", 0, Address, Value), f("srcArray", 8, CUarray, Value), f("srcOffset", 16, Unsigned(8), Value), f("ByteCount", 24, Unsigned(8), Value), f("hStream", 32, CUstream, Value)]),
    l("cuMemcpyAtoD", 32, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("srcArray", 8, CUarray, Value), f("srcOffset", 16, Unsigned(8), Value), f("ByteCount", 24, Unsigned(8), Value)]),
    l("cuMemcpyDtoA", 32, Signed(4), true, &[f("dstArray", 0, CUarray, Value), f("dstOffset", 8, Unsigned(8), Value), f("srcDevice", 16, Address, Value), f("ByteCount", 24, Unsigned(8), Value)]),
    l("cuMemcpyAtoA", 40, Signed(4), true, &[f("dstArray", 0, CUarray, Value), f("dstOffset", 8, Unsigned(8), Value), f("srcArray", 16, CUarray, Value), f("srcOffset", 24, Unsigned(8), Value), f("ByteCount", 32, Unsigned(8), Value)]),
    l("cuMemcpy2D", 8, Signed(4), true, &[f("pCopy", 0, CUDA_MEMCPY2D, In(Fixed(1)))]),
    l("cuMemcpy2DUnaligned", 8, Signed(4), true, &[f("pCopy", 0, CUDA_MEMCPY2D, In(Fixed(1)))]),
    l("cuMemcpy2DAsync", 16, Signed(4), true, &[f("pCopy", 0, CUDA_MEMCPY2D, In(Fixed(1))), f("hStream", 8, CUstream, Value)]),
    l("cuMemcpy3D", 8, Signed(4), true, &[f("pCopy", 0, CUDA_MEMCPY3D, In(Fixed(1)))]),
    l("cuMemcpy3DAsync", 16, Signed(4), true, &[f("pCopy", 0, CUDA_MEMCPY3D, In(Fixed(1))), f("hStream", 8, CUstream, Value)]),
    l("cuMemcpyHtoA", 32, Signed(4), true, &[f("dstArray", 0, CUarray, Value), f("dstOffset", 8, Unsigned(8), Value), f("srcHost", 16, Address, Value), f("ByteCount", 24, Unsigned(8), Value)]),
    l("cuMemcpyHtoAAsync", 40, Signed(4), true, &[f("dstArray", 0, CUarray, Value), f("dstOffset", 8, Unsigned(8), Value), f("srcHost", 16, Address, Value), f("ByteCount", 24, Unsigned(8), Value), f("hStream", 32, CUstream, Value)]),
    l("cuMemAllocHost", 16, Signed(4), true, &[f("pp", 0, Address, Out(Fixed(1))), f("bytesize", 8, Unsigned(8), Value)]),
    l("cuStreamWaitEvent", 24, Signed(4), true, &[f("hStream", 0, CUstream, Value), f("hEvent", 8, CUevent, Value), f("Flags", 16, Unsigned(4), Value)]),
    l("cuMemHostUnregister", 8, Signed(4), true, &[f("p", 0, Address, Value)]),
    l("cuMemcpy", 24, Signed(4), true, &[f("dst", 0, Address, Value), f("src", 8, Address, Value), f("ByteCount", 16, Unsigned(8), Value)]),
    l("cuMemcpyAsync", 32, Signed(4), true, &[f("dst", 0, Address, Value), f("src", 8, Address, Value), f("ByteCount", 16, Unsigned(8), Value), f("hStream", 24, CUstream, Value)]),
    l("cuLaunchKernel", 64, Signed(4), true, &[f("f", 0, CUfunction, Value), f("gridDimX", 8, Unsigned(4), Value), f("gridDimY", 12, Unsigned(4), Value), f("gridDimZ", 16, Unsigned(4), Value), f("blockDimX", 20, Unsigned(4), Value), f("blockDimY", 24, Unsigned(4), Value), f("blockDimZ", 28, Unsigned(4), Value), f("sharedMemBytes", 32, Unsigned(4), Value), f("hStream", 40, CUstream, Value), f("kernelParams", 48, Address, Value), f("extra", 56, Address, Value)]),
    l("cuProfilerStart", 0, Signed(4), true, &[]),
    l("cuProfilerStop", 0, Signed(4), true, &[]),
    l("cuMemcpyPeer", 40, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("dstContext", 8, CUcontext, Value), f("srcDevice", 16, Address, Value), f("srcContext", 24, CUcontext, Value), f("ByteCount", 32, Unsigned(8), Value)]),
    l("cuMemcpyPeerAsync", 48, Signed(4), true, &[f("dstDevice", 0, Address, Value), f("dstContext", 8, CUcontext, Value), f("srcDevice", 16, Address, Value), f("srcContext", 24, CUcontext, Value), f("ByteCount", 32, Unsigned(8), Value), f("hStream", 40, CUstream, Value)]),
    l("cuMemcpy3DPeer", 8, Signed(4), true, &[f("pCopy", 0, CUDA_MEMCPY3D_PEER, In(Fixed(1)))]),
    l("cuMemcpy3DPeerAsync", 16, Signed(4), true, &[f("pCopy", 0, CUDA_MEMCPY3D_PEER, In(Fixed(1))), f("hStream", 8, CUstream, Value)]),
    l("cuCtxDestroy", 8, Signed(4), true, &[f("ctx", 0, CUcontext, Value)]),
    l("cuEventDestroy", 8, Signed(4), true, &[f("hEvent", 0, CUevent, Value)]),
    l("cuStreamDestroy", 8, Signed(4), true, &[f("hStream", 0, CUstream, Value)]),
    l("cuLinkComplete", 24, Signed(4), true, &[f("state", 0, CUlinkState, Value), f("cubinOut", 8, Address, Out(Fixed(1))), f("sizeOut", 16, Unsigned(8), Out(Fixed(1)))]),
    l("cuStreamCreateWithPriority", 16, Signed(4), true, &[f("phStream", 0, CUstream, Out(Fixed(1))), f("flags", 8, Unsigned(4), Value), f("priority", 12, Signed(4), Value)]),
    l("cuMemAllocManaged", 24, Signed(4), true, &[f("dptr", 0, Address, Out(Fixed(1))), f("bytesize", 8, Unsigned(8), Value), f("flags", 16, Unsigned(4), Value)]),
    l("cuMemHostRegister", 24, Signed(4), true, &[f("p", 0, Address, Value), f("bytesize", 8, Unsigned(8), Value), f("Flags", 16, Unsigned(4), Value)]),
    l("cuLinkAddData", 64, Signed(4), true, &[f("state", 0, CUlinkState, Value), f("type", 8, Address, Value), f("data", 16, Address, Value), f("size", 24, Unsigned(8), Value), f("name", 32, Text, Value), f("numOptions", 40, Unsigned(4), Value), f("options", 48, Address, Value), f("optionValues", 56, Address, Value)]),
    l("cuLinkAddFile", 48, Signed(4), true, &[f("state", 0, CUlinkState, Value), f("type", 8, Address, Value), f("path", 16, Text, Value), f("numOptions", 24, Unsigned(4), Value), f("options", 32, Address, Value), f("optionValues", 40, Address, Value)]),
    l("cuDevicePrimaryCtxRetain", 16, Signed(4), false, &[f("pctx", 0, CUcontext, Out(Fixed(1))), f("dev", 8, Signed(4), Value)]),
    l("cuMemPrefetchAsync", 32, Signed(4), true, &[f("devPtr", 0, Address, Value), f("count", 8, Unsigned(8), Value), f("dstDevice", 16, Signed(4), Value), f("hStream", 24, CUstream, Value)]),
    l("cuLaunchCooperativeKernel", 56, Signed(4), true, &[f("f", 0, CUfunction, Value), f("gridDimX", 8, Unsigned(4), Value), f("gridDimY", 12, Unsigned(4), Value), f("gridDimZ", 16, Unsigned(4), Value), f("blockDimX", 20, Unsigned(4), Value), f("blockDimY", 24, Unsigned(4), Value), f("blockDimZ", 28, Unsigned(4), Value), f("sharedMemBytes", 32, Unsigned(4), Value), f("hStream", 40, CUstream, Value), f("kernelParams", 48, Address, Value)]),
    l("cuStreamEndCapture", 16, Signed(4), true, &[f("hStream", 0, CUstream, Value), f("phGraph", 8, CUgraph, Out(Fixed(1)))]),
    l("cuGraphLaunch", 16, Signed(4), true, &[f("hGraph", 0, CUgraphExec, Value), f("hStream", 8, CUstream, Value)]),
    l("cuGraphExecDestroy", 8, Signed(4), true, &[f("hGraphExec", 0, CUgraphExec, Value)]),
    l("cuLaunchHostFunc", 24, Signed(4), true, &[f("hStream", 0, CUstream, Value), f("fn", 8, Address, Value), f("userData", 16, Address, Value)]),
    l("cuGraphExecKernelNodeSetParams", 24, Signed(4), true, &[f("hGraphExec", 0, CUgraphExec, Value), f("hNode", 8, CUgraphNode, Value), f("nodeParams", 16, Address, Value)]),
    l("cuStreamBeginCapture", 16, Signed(4), true, &[f("hStream", 0, CUstream, Value), f("mode", 8, CUstreamCaptureMode, Value)]),
    l("cuDevicePrimaryCtxRelease", 4, Signed(4), true, &[f("dev", 0, Signed(4), Value)]),
    l("cuDevicePrimaryCtxReset", 4, Signed(4), true, &[f("dev", 0, Signed(4), Value)]),
    l("cuMemCreate", 32, Signed(4), true, &[f("handle", 0, Address, Out(Fixed(1))), f("size", 8, Unsigned(8), Value), f("prop", 16, Address, Value), f("flags", 24, Unsigned(8), Value)]),
    l("cuMemRelease", 8, Signed(4), true, &[f("handle", 0, Address, Value)]),
    l("cuMemMap", 40, Signed(4), true, &[f("ptr", 0, Address, Value), f("size", 8, Unsigned(8), Value), f("offset", 16, Unsigned(8), Value), f("handle", 24, Address, Value), f("flags", 32, Unsigned(8), Value)]),
    l("cuMemUnmap", 16, Signed(4), true, &[f("ptr", 0, Address, Value), f("size", 8, Unsigned(8), Value)]),
    l("cuMemSetAccess", 32, Signed(4), true, &[f("ptr", 0, Address, Value), f("size", 8, Unsigned(8), Value), f("desc", 16, Address, Value), f("count", 24, Unsigned(8), Value)]),
    l("cuGraphExecUpdate", 32, Signed(4), true, &[f("hGraphExec", 0, CUgraphExec, Value), f("hGraph", 8, CUgraph, Value), f("hErrorNode_out", 16, Address, Value), f("updateResult_out", 24, Address, Value)]),
    l("cuGraphExecMemcpyNodeSetParams", 32, Signed(4), true, &[f("hGraphExec", 0, CUgraphExec, Value), f("hNode", 8, CUgraphNode, Value), f("copyParams", 16, CUDA_MEMCPY3D, In(Fixed(1))), f("ctx", 24, CUcontext, Value)]),
    l("cuGraphExecMemsetNodeSetParams", 32, Signed(4), true, &[f("hGraphExec", 0, CUgraphExec, Value), f("hNode", 8, CUgraphNode, Value), f("memsetParams", 16, Address, Value), f("ctx", 24, CUcontext, Value)]),
    l("cuMemRetainAllocationHandle", 16, Signed(4), true, &[f("handle", 0, Address, Out(Fixed(1))), f("addr", 8, Address, Value)]),
    l("cuGraphUpload", 16, Signed(4), true, &[f("hGraph", 0, CUgraphExec, Value), f("hStream", 8, CUstream, Value)]),
    l("cuGraphExecChildGraphNodeSetParams", 24, Signed(4), true, &[f("hGraphExec", 0, CUgraphExec, Value), f("hNode", 8, CUgraphNode, Value), f("childGraph", 16, CUgraph, Value)]),
    l("cuEventRecordWithFlags", 24, Signed(4), true, &[f("hEvent", 0, CUevent, Value), f("hStream", 8, CUstream, Value), f("flags", 16, Unsigned(4), Value)]),
    l("cuMemAllocAsync", 24, Signed(4), true, &[f("dptr", 0, Address, Out(Fixed(1))), f("bytesize", 8, Unsigned(8), Value), f("hStream", 16, CUstream, Value)]),
    l("cuMemFreeAsync", 16, Signed(4), true, &[f("dptr", 0, Address, Value), f("hStream", 8, CUstream, Value)]),
    l("cuMemAllocFromPoolAsync", 32, Signed(4), true, &[f("dptr", 0, Address, Out(Fixed(1))), f("bytesize", 8, Unsigned(8), Value), f("pool", 16, CUmemoryPool, Value), f("hStream", 24, CUstream, Value)]),
    l("cuGraphInstantiateWithFlags", 24, Signed(4), true, &[f("phGraphExec", 0, CUgraphExec, Out(Fixed(1))), f("hGraph", 8, CUgraph, Value), f("flags", 16, Unsigned(8), Value)]),
    l("cuCtxCreate_v3", 32, Signed(4), true, &[f("pctx", 0, CUcontext, Out(Fixed(1))), f("paramsArray", 8, Address, Value), f("numParams", 16, Signed(4), Value), f("flags", 20, Unsigned(4), Value), f("dev", 24, Signed(4), Value)]),
    l("cuGraphNodeSetEnabled", 24, Signed(4), true, &[f("hGraphExec", 0, CUgraphExec, Value), f("hNode", 8, CUgraphNode, Value), f("isEnabled", 16, Unsigned(4), Value)]),
    l("cuLaunchKernelEx", 32, Signed(4), true, &[f("config", 0, CUlaunchConfig, In(Fixed(1))), f("f", 8, CUfunction, Value), f("kernelParams", 16, Address, Value), f("extra", 24, Address, Value)]),
    l("cuGraphInstantiateWithParams", 24, Signed(4), true, &[f("phGraphExec", 0, CUgraphExec, Out(Fixed(1))), f("hGraph", 8, CUgraph, Value), f("instantiateParams", 16, Address, Value)]),
    l("cuLibraryLoadData", 64, Signed(4), true, &[f("library", 0, CUlibrary, Out(Fixed(1))), f("code", 8, Address, Value), f("jitOptions", 16, Address, Value), f("jitOptionsValues", 24, Address, Value), f("numJitOptions", 32, Unsigned(4), Value), f("libraryOptions", 40, Address, Value), f("libraryOptionValues", 48, Address, Value), f("numLibraryOptions", 56, Unsigned(4), Value)]),
    l("cuLibraryLoadFromFile", 64, Signed(4), true, &[f("library", 0, CUlibrary, Out(Fixed(1))), f("fileName", 8, Text, Value), f("jitOptions", 16, Address, Value), f("jitOptionsValues", 24, Address, Value), f("numJitOptions", 32, Unsigned(4), Value), f("libraryOptions", 40, Address, Value), f("libraryOptionValues", 48, Address, Value), f("numLibraryOptions", 56, Unsigned(4), Value)]),
    l("cuLibraryUnload", 8, Signed(4), true, &[f("library", 0, CUlibrary, Value)]),
    l("cuLibraryGetKernel", 24, Signed(4), false, &[f("pKernel", 0, CUkernel, Out(Fixed(1))), f("library", 8, CUlibrary, Value), f("name", 16, Text, Value)]),
    l("cuLibraryGetModule", 16, Signed(4), false, &[f("pMod", 0, CUmodule, Out(Fixed(1))), f("library", 8, CUlibrary, Value)]),
    l("cuGraphExecKernelNodeSetParams_v2", 24, Signed(4), true, &[f("hGraphExec", 0, CUgraphExec, Value), f("hNode", 8, CUgraphNode, Value), f("nodeParams", 16, Address, Value)]),
    l("cuGraphExecUpdate_v2", 24, Signed(4), true, &[f("hGraphExec", 0, CUgraphExec, Value), f("hGraph", 8, CUgraph, Value), f("resultInfo", 16, Address, Value)]),
    l("cuGraphExecNodeSetParams", 24, Signed(4), true, &[f("hGraphExec", 0, CUgraphExec, Value), f("hNode", 8, CUgraphNode, Value), f("nodeParams", 16, Address, Value)]),
    l("cuMemPrefetchAsync_v2", 40, Signed(4), true, &[f("devPtr", 0, Address, Value), f("count", 8, Unsigned(8), Value), f("location", 16, CUmemLocation, Value), f("flags", 24, Unsigned(4), Value), f("hStream", 32, CUstream, Value)]),
    l("cuStreamBeginCaptureToGraph", 48, Signed(4), true, &[f("hStream", 0, CUstream, Value), f("hGraph", 8, CUgraph, Value), f("dependencies", 16, Address, Value), f("dependencyData", 24, Address, Value), f("numDependencies", 32, Unsigned(8), Value), f("mode", 40, CUstreamCaptureMode, Value)]),
    l("cuGraphConditionalHandleCreate", 32, Signed(4), true, &[f("pHandle_out", 0, Address, Value), f("hGraph", 8, CUgraph, Value), f("ctx", 16, CUcontext, Value), f("defaultLaunchValue", 24, Unsigned(4), Value), f("flags", 28, Unsigned(4), Value)]),
    l("cuFuncLoad", 8, Signed(4), true, &[f("function", 0, CUfunction, Value)]),
    l("cuCtxCreate_v4", 24, Signed(4), true, &[f("pctx", 0, CUcontext, Out(Fixed(1))), f("ctxCreateParams", 8, Address, Value), f("flags", 16, Unsigned(4), Value), f("dev", 20, Signed(4), Value)]),
    l("cuMemcpyBatchAsync", 72, Signed(4), true, &[f("dsts", 0, Address, Value), f("srcs", 8, Address, Value), f("sizes", 16, Address, Value), f("count", 24, Unsigned(8), Value), f("attrs", 32, Address, Value), f("attrsIdxs", 40, Address, Value), f("numAttrs", 48, Unsigned(8), Value), f("failIdx", 56, Address, Value), f("hStream", 64, CUstream, Value)]),
    l("cuMemcpy3DBatchAsync", 40, Signed(4), true, &[f("numOps", 0, Unsigned(8), Value), f("opList", 8, Address, Value), f("failIdx", 16, Address, Value), f("flags", 24, Unsigned(8), Value), f("hStream", 32, CUstream, Value)]),
    l("cuMemcpyBatchAsync_v2", 64, Signed(4), true, &[f("dsts", 0, Address, Value), f("srcs", 8, Address, Value), f("sizes", 16, Address, Value), f("count", 24, Unsigned(8), Value), f("attrs", 32, Address, Value), f("attrsIdxs", 40, Address, Value), f("numAttrs", 48, Unsigned(8), Value), f("hStream", 56, CUstream, Value)]),
    l("cuMemcpy3DBatchAsync_v2", 32, Signed(4), true, &[f("numOps", 0, Unsigned(8), Value), f("opList", 8, Address, Value), f("flags", 16, Unsigned(8), Value), f("hStream", 24, CUstream, Value)]),
    l("cuCtxSynchronize_v2", 8, Signed(4), true, &[f("ctx", 0, CUcontext, Value)]),
    l("CUDA_MEMCPY2D", 128, Void, false, &[f("srcXInBytes", 0, Unsigned(8), Value), f("srcY", 8, Unsigned(8), Value), f("srcMemoryType", 16, CUmemorytype, Value), f("srcHost", 24, Address, Value), f("srcDevice", 32, Address, Value), f("srcArray", 40, CUarray, Value), f("srcPitch", 48, Unsigned(8), Value), f("dstXInBytes", 56, Unsigned(8), Value), f("dstY", 64, Unsigned(8), Value), f("dstMemoryType", 72, CUmemorytype, Value), f("dstHost", 80, Address, Value), f("dstDevice", 88, Address, Value), f("dstArray", 96, CUarray, Value), f("dstPitch", 104, Unsigned(8), Value), f("WidthInBytes", 112, Unsigned(8), Value), f("Height", 120, Unsigned(8), Value)]),
    l("CUDA_MEMCPY3D", 200, Void, false, &[f("srcXInBytes", 0, Unsigned(8), Value), f("srcY", 8, Unsigned(8), Value), f("srcZ", 16, Unsigned(8), Value), f("srcLOD", 24, Unsigned(8), Value), f("srcMemoryType", 32, CUmemorytype, Value), f("srcHost", 40, Address, Value), f("srcDevice", 48, Address, Value), f("srcArray", 56, CUarray, Value), f("reserved0", 64, Address, Value), f("srcPitch", 72, Unsigned(8), Value), f("srcHeight", 80, Unsigned(8), Value), f("dstXInBytes", 88, Unsigned(8), Value), f("dstY", 96, Unsigned(8), Value), f("dstZ", 104, Unsigned(8), Value), f("dstLOD", 112, Unsigned(8), Value), f("dstMemoryType", 120, CUmemorytype, Value), f("dstHost", 128, Address, Value), f("dstDevice", 136, Address, Value), f("dstArray", 144, CUarray, Value), f("reserved1", 152, Address, Value), f("dstPitch", 160, Unsigned(8), Value), f("dstHeight", 168, Unsigned(8), Value), f("WidthInBytes", 176, Unsigned(8), Value), f("Height", 184, Unsigned(8), Value), f("Depth", 192, Unsigned(8), Value)]),
    l("CUDA_MEMCPY3D_PEER", 200, Void, false, &[f("srcXInBytes", 0, Unsigned(8), Value), f("srcY", 8, Unsigned(8), Value), f("srcZ", 16, Unsigned(8), Value), f("srcLOD", 24, Unsigned(8), Value), f("srcMemoryType", 32, CUmemorytype, Value), f("srcHost", 40, Address, Value), f("srcDevice", 48, Address, Value), f("srcArray", 56, CUarray, Value), f("srcContext", 64, CUcontext, Value), f("srcPitch", 72, Unsigned(8), Value), f("srcHeight", 80, Unsigned(8), Value), f("dstXInBytes", 88, Unsigned(8), Value), f("dstY", 96, Unsigned(8), Value), f("dstZ", 104, Unsigned(8), Value), f("dstLOD", 112, Unsigned(8), Value), f("dstMemoryType", 120, CUmemorytype, Value), f("dstHost", 128, Address, Value), f("dstDevice", 136, Address, Value), f("dstArray", 144, CUarray, Value), f("dstContext", 152, CUcontext, Value), f("dstPitch", 160, Unsigned(8), Value), f("dstHeight", 168, Unsigned(8), Value), f("WidthInBytes", 176, Unsigned(8), Value), f("Height", 184, Unsigned(8), Value), f("Depth", 192, Unsigned(8), Value)]),
    l("CUlaunchConfig", 56, Void, false, &[f("gridDimX", 0, Unsigned(4), Value), f("gridDimY", 4, Unsigned(4), Value), f("gridDimZ", 8, Unsigned(4), Value), f("blockDimX", 12, Unsigned(4), Value), f("blockDimY", 16, Unsigned(4), Value), f("blockDimZ", 20, Unsigned(4), Value), f("sharedMemBytes", 24, Unsigned(4), Value), f("hStream", 32, CUstream, Value), f("attrs", 40, Address, Value), f("numAttrs", 48, Unsigned(4), Value)]),
    l("CUmemLocation", 8, Void, false, &[f("type", 0, CUmemLocationType, Value), f("id", 4, Signed(4), Value)]),
];

const KEYED: &[(u32, Type)] = &[
];
