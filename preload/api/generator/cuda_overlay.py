"""What CUDA's headers do not say. In each table of patterns, the first match wins."""

# The driver's functions that are traced, and their classes. CUPTI charges for each callback, and frameworks
# make ten trivial calls for each launch, so the others are left out. `Cheap` ones are only counted.
CLASSES = {
    r"cuLaunch(Kernel|KernelEx|CooperativeKernel)|cuGraphLaunch": "Submit",
    r"cuMemcpy(Async|Peer|PeerAsync|3DPeer|3DPeerAsync|(3D)?BatchAsync(_v2)?)?": "Submit",
    r"cuMemcpy([HDA]to[HDA]|2D|2DUnaligned|3D)(Async)?_v2": "Submit",
    r"cuMemsetD(2D)?(8|16|32)(_v2|Async)": "Submit",
    r"cu(Ctx|Stream|Event)Synchronize(_v2)?": "Sync",
    r"cuModuleLoad(Data|DataEx|FatBinary)?|cuLibraryLoad(Data|FromFile)|cuFuncLoad": "Build",
    r"cuLink(AddData_v2|AddFile_v2|Complete)": "Build",
    r"cuMemAlloc(_v2|Pitch_v2|Managed|Host_v2|Async|FromPoolAsync)|cuMemHostAlloc|cuMemCreate": "Allocate",
    r"cuMemFree(_v2|Host|Async)|cuMemRelease": "Free",
    r"cu(Stream|Event)Query|cuEvent(Create|Destroy_v2|Record|RecordWithFlags)|cuStreamWaitEvent": "Cheap",
    r"cuCtx(Create_v[234]|Destroy_v2)|cuDevicePrimaryCtx(Retain|Release_v2|Reset_v2)": "Other",
    r"cuStream(Create|CreateWithPriority|Destroy_v2|BeginCapture(_v2|ToGraph)|EndCapture)": "Other",
    r"cuGraph(InstantiateWith(Flags|Params)|Upload|ExecDestroy|ExecUpdate(_v2)?|NodeSetEnabled)": "Other",
    r"cuGraphConditionalHandleCreate": "Other",
    r"cuGraphExec(Kernel|Memcpy|Memset|ChildGraph|)NodeSetParams(_v2)?": "Other",
    r"cuMem(Map|Unmap|SetAccess|RetainAllocationHandle|HostRegister_v2|HostUnregister)": "Other",
    r"cuMemPrefetchAsync(_v2)?|cuLaunchHostFunc|cuProfiler(Start|Stop)": "Other",
    r"cuModule(Unload|GetFunction)|cuLibrary(Unload|GetKernel|GetModule)": "Other",
}

# These give out the handles of objects that may have been given out before.
FINDERS = r"cuDevicePrimaryCtxRetain|cu(Module|Library)Get\w+"

HANDLES = {
    "CUcontext": "context",
    "CUstream": "stream",
    "CUevent": "event",
    "CUmodule": "module",
    "CUlibrary": "library",
    "CUfunction": "kernel",
    "CUkernel": "kernel",
    "CUgraph": "graph",
    "CUgraphExec": "graph_exec",
    "CUgraphNode": "node",
    "CUmemoryPool": "pool",
    "CUlinkState": "link",
    "CUarray": "array",
}

# Each C type's type in the schema, and in Rust.
PLAIN_TYPES = {
    r"unsigned char": ("Unsigned(1)", "u8"),
    r"unsigned short": ("Unsigned(2)", "u16"),
    r"unsigned int": ("Unsigned(4)", "u32"),
    r"int|CUdevice": ("Signed(4)", "i32"),
    r"size_t|unsigned long long": ("Unsigned(8)", "u64"),
    r"CUdeviceptr|CUmemGenericAllocationHandle|CUhostFn": ("Address", "usize"),
}

# The structs that the call log spells out.
STRUCTS = r"CUlaunchConfig|CUDA_MEMCPY(2D|3D|3D_PEER)|CUmemLocation"

# The pointers through which a call gives one value.
OUTPUTS = r"dptr|pp|pPitch|handle|pctx|ph[A-Z]\w+|module|library|hfunc|pKernel|pMod|cubinOut|sizeOut"
