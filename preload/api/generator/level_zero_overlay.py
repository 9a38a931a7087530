"""What Level Zero's headers do not say. In each table of patterns, the first match wins."""

# The dispatch tables, in the order of `ze_dditable_driver_t`, which older headers lack.
TABLES = """
    RTASBuilder RTASBuilderExp RTASParallelOperation RTASParallelOperationExp Global Driver DriverExp Device
    DeviceExp Context CommandQueue CommandList CommandListExp Image ImageExp Mem MemExp Fence EventPool Event
    EventExp Module ModuleBuildLog Kernel KernelExp Sampler PhysicalMem VirtualMem FabricVertexExp
    FabricEdgeExp Graph ExecutableGraph
""".split()  # noqa: SIM905

LIST = "ze_command_list_handle_t hCommandList"
SIGNAL = "ze_event_handle_t hSignalEvent"
WAITS = "uint32_t numWaitEvents; ze_event_handle_t* phWaitEvents [in][range(0, numWaitEvents)]"

# Intel's extensions, which are looked up by name and which no packaged header declares.
EXTENSIONS = {
    "zexCounterBasedEventCreate2": """ze_context_handle_t hContext; ze_device_handle_t hDevice;
        const zex_counter_based_event_desc_t* desc; ze_event_handle_t* phEvent [out]""",
    "zexDriverImportExternalPointer": "ze_driver_handle_t hDriver; void* ptr; size_t size",
    "zexDriverReleaseImportedPointer": "ze_driver_handle_t hDriver; void* ptr",
    "zeIntelGetDriverVersionString": """ze_driver_handle_t hDriver;
        char* pDriverVersion [out][range(0, *pVersionSize)]; size_t* pVersionSize [in,out]""",
    "zeGraphCreateExp": "ze_context_handle_t hContext; ze_graph_handle_t* phGraph [out]; void* pNext",
    "zeCommandListEndGraphCaptureExp": """ze_command_list_handle_t hCommandList;
        ze_graph_handle_t* phGraph [out]; void* pNext""",
    "zeCommandListInstantiateGraphExp": """ze_graph_handle_t hGraph;
        ze_executable_graph_handle_t* phExecutableGraph [out]; void* pNext""",
    "zeGraphPauseCaptureExt": "ze_graph_handle_t hGraph",
    "zeGraphResumeCaptureExt": "ze_graph_handle_t hGraph",
    "zexCounterBasedEventCreate": """ze_context_handle_t hContext; ze_device_handle_t hDevice;
        void* deviceAddress; void* hostAddress; uint64_t completionValue; const ze_event_desc_t* desc;
        ze_event_handle_t* phEvent [out]""",
    "zexCommandListAppendMemoryCopyWithParameters": f"""{LIST}; void* dstptr; const void* srcptr; size_t size;
        const void* pNext; {WAITS}; {SIGNAL}""",
    "zexCommandListAppendMemoryFillWithParameters": f"""{LIST}; void* ptr; const void* pattern;
        size_t pattern_size; size_t size; const void* pNext; {SIGNAL}; {WAITS}""",
    "zexCommandListAppendWaitOnMemory": f"{LIST}; void* desc; void* ptr; uint32_t data; {SIGNAL}",
    "zexCommandListAppendWaitOnMemory64": f"{LIST}; void* desc; void* ptr; uint64_t data; {SIGNAL}",
    "zexCommandListAppendWriteToMemory": f"{LIST}; void* desc; void* ptr; uint64_t data",
    "zexDriverGetHostPointerBaseAddress": "ze_driver_handle_t hDriver; void* ptr; void** baseAddress [out]",
    "zexEventGetDeviceAddress": "ze_event_handle_t hEvent; uint64_t* pValue [out]; uint64_t* pAddress [out]",
    "zexKernelGetArgumentSize": "ze_kernel_handle_t hKernel; uint32_t argIndex; uint32_t* pArgSize [out]",
    "zexKernelGetBaseAddress": "ze_kernel_handle_t hKernel; uint64_t* baseAddress [out]",
    # Intel's NPU hands these out in tables. Its graph is a compiled network, and none of our objects.
    "zeDriverGetExtension": "ze_driver_handle_t hDriver; void* pExtension",
    "zeAppendGraphInitialize": f"{LIST}; void* hGraph; {SIGNAL}; {WAITS}",
    "zeAppendGraphExecute": f"{LIST}; void* hGraph; void* hProfilingQuery; {SIGNAL}; {WAITS}",
}

# Core functions that Intel's driver had first, with the same parameters and `Exp` for `Ext`.
ONCE_EXPERIMENTAL = "|".join(
    [
        "zeCommandList(BeginGraphCapture|BeginCaptureIntoGraph|IsGraphCaptureEnabled|GetGraph|AppendGraph)Ext",
        "zeGraph(IsEmpty|DumpContents|SetDestructionCallback|Destroy)Ext",
        "zeExecutableGraphDestroyExt",
    ]
)

CLASSES = {
    r"ze\w+Synchronize": "Sync",
    r"zeModule(Create|DynamicLink)": "Build",
    r"zeMemAlloc\w+|ze(Image|PhysicalMem)Create": "Allocate",
    r"zeMemFree\w*|ze(Image|PhysicalMem)Destroy": "Free",
    r"zeCommandListAppend(EventReset|SignalEvent|WaitOnEvents|MemAdvise)": "Cheap",
    r"ze\w*CommandList(Immediate)?Append\w+|zeAppendGraph\w+|zeCommandQueueExecuteCommandLists": "Submit",
    r"ze\w*(Get|Query|Is[A-Z]|CanAccess)\w*|zeKernel(Set|Suggest|Scheduling)\w+": "Cheap",
    r"zeEvent(Create|Destroy|Host(Reset|Signal)|CounterBasedCreate)|zexCounterBasedEventCreate2?": "Cheap",
    r"zeFenceReset|zeCommandListUpdate\w+": "Cheap",
    r".*": "Other",
}

# Functions for which "not ready", "true" or "false" is an answer, and no failure.
QUESTIONS = r"ze\w+Synchronize|ze(Event|Fence)Query\w+|ze\w+Is(Empty|GraphCaptureEnabled)Ex[pt]"

# The codes that Intel's driver had for these answers before the core did.
EARLY_RESULTS = {0x7FFF0000: "ZE_RESULT_QUERY_TRUE", 0x7FFF0001: "ZE_RESULT_QUERY_FALSE"}

# Types that are passed by value, or whose pointers are typed. Any other is a struct behind a pointer.
SCALARS = {
    r"ze_result_t": "i32",
    r"size_t": "usize",
    r"uint64_t": "u64",
    r"char|uint8_t|ze_bool_t": "u8",
    r"double": "f64",
    r"ze_ipc_\w+_handle_t": "IpcHandle",
    r"ze_group_(count|size)_t": "Triple",
    r"ze\w+_handle_t": "Handle",
    r"ze\w+_callback(_fn)?_t": "usize",
    r"uint32_t|unsigned int|ze_\w+_flags_t": "u32",
}

# Lengths that the headers give only in prose, by "function.parameter".
LENGTHS = {
    r".*\.pattern": 'Param("pattern_size")',
    r"zeKernelSetArgumentValue\.pArgValue": 'Param("argSize")',
    r".*\.(pModuleNativeBinary|pBuildLog|pName|pKernelBinary|pRequirements)": "Derived",
    r".*\.(pArguments|pNext|pString|pKey|pCommandId)": "Derived",
}

# Pointers that stand for themselves: memory that a device may share, or the program's own cookie.
ADDRESSES = r".*\.((dst|src)?ptr|pStart|pUserData|pCountBuffer|pLaunchArgumentsBuffer)"

# The rest is for the schema. Functions whose handles are of objects that exist already:
FINDERS = r"\w*Get\w*|zeInitDrivers"

PLAIN_TYPES = {
    r"char": "Char",
    r"uint8_t|ze_bool_t|ze_rtas_packed_\w+": "Unsigned(1)",
    r"uint16_t": "Unsigned(2)",
    r"uint32_t|unsigned int|ze_\w+_flags_t": "Unsigned(4)",
    r"uint64_t|size_t": "Unsigned(8)",
    r"int|int32_t": "Signed(4)",
    r"int64_t": "Signed(8)",
    r"float": "Float(4)",
    r"double": "Float(8)",
}

# Type and form, by "function.parameter" or "struct.member", where the headers' tags mislead or are missing.
FIELDS = {
    r".*\.pNext": "Chain",
    r".*\.(pScratchBuffer|pInputModule)": "Address",
    r"ze_ipc_\w+_handle_t\.data": "Byte Array(64)",
    r"ze_mutable_kernel_argument_exp_desc_t\.pArgValue": 'Byte In(Sibling("argSize"))',
    r"zeKernelGetName\.pName|zeModuleBuildLogGetString\.pBuildLog": 'Char Out(Pointee("pSize"))',
    r"zeEventQueryKernelTimestamp\.dstptr": "ze_kernel_timestamp_result_t Out(Fixed(1))",
    # Intel's descriptor became the core's.
    r"zexCounterBasedEventCreate2\.desc": "ze_event_counter_based_desc_t In(Fixed(1))",
    r".*\.pCommandId": "Unsigned(8) Out(Fixed(1))",
}
