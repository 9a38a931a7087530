// Written by `generator/generate.py level_zero`. Change the overlay, not this file.

const ze_driver_handle_t: Type = Handle(0);
const ze_rtas_builder_ext_handle_t: Type = Handle(1);
const ze_rtas_parallel_operation_ext_handle_t: Type = Handle(2);
const ze_command_list_handle_t: Type = Handle(3);
const ze_event_handle_t: Type = Handle(4);
const ze_rtas_builder_exp_handle_t: Type = Handle(5);
const ze_rtas_parallel_operation_exp_handle_t: Type = Handle(6);
const ze_context_handle_t: Type = Handle(7);
const ze_device_handle_t: Type = Handle(8);
const ze_external_semaphore_ext_handle_t: Type = Handle(9);
const ze_fabric_vertex_handle_t: Type = Handle(10);
const ze_image_handle_t: Type = Handle(11);
const ze_command_queue_handle_t: Type = Handle(12);
const ze_fence_handle_t: Type = Handle(13);
const ze_kernel_handle_t: Type = Handle(14);
const ze_graph_handle_t: Type = Handle(15);
const ze_executable_graph_handle_t: Type = Handle(16);
const ze_event_pool_handle_t: Type = Handle(17);
const ze_module_handle_t: Type = Handle(18);
const ze_module_build_log_handle_t: Type = Handle(19);
const ze_sampler_handle_t: Type = Handle(20);
const ze_physical_mem_handle_t: Type = Handle(21);
const ze_fabric_edge_handle_t: Type = Handle(22);
const ze_structure_type_t: Type = Enum(0);
const ze_rtas_builder_ext_version_t: Type = Enum(1);
const ze_rtas_format_ext_t: Type = Enum(2);
const ze_rtas_builder_build_quality_hint_ext_t: Type = Enum(3);
const ze_rtas_builder_build_op_ext_flags_t: Type = Enum(4);
const ze_rtas_builder_ext_flags_t: Type = Enum(5);
const ze_rtas_builder_exp_version_t: Type = Enum(6);
const ze_rtas_format_exp_t: Type = Enum(7);
const ze_rtas_builder_build_quality_hint_exp_t: Type = Enum(8);
const ze_rtas_builder_build_op_exp_flags_t: Type = Enum(9);
const ze_rtas_builder_exp_flags_t: Type = Enum(10);
const ze_rtas_parallel_operation_ext_flags_t: Type = Enum(11);
const ze_rtas_parallel_operation_exp_flags_t: Type = Enum(12);
const ze_init_flags_t: Type = Enum(13);
const ze_init_driver_type_flags_t: Type = Enum(14);
const ze_api_version_t: Type = Enum(15);
const ze_ipc_property_flags_t: Type = Enum(16);
const ze_device_type_t: Type = Enum(17);
const ze_device_property_flags_t: Type = Enum(18);
const ze_device_module_flags_t: Type = Enum(19);
const ze_device_fp_flags_t: Type = Enum(20);
const ze_command_queue_group_property_flags_t: Type = Enum(21);
const ze_device_memory_property_flags_t: Type = Enum(22);
const ze_memory_access_cap_flags_t: Type = Enum(23);
const ze_device_cache_property_flags_t: Type = Enum(24);
const ze_external_memory_type_flags_t: Type = Enum(25);
const ze_device_p2p_property_flags_t: Type = Enum(26);
const ze_cache_ext_region_t: Type = Enum(27);
const ze_external_semaphore_ext_flags_t: Type = Enum(28);
const ze_validate_runtime_requirements_result_t: Type = Enum(29);
const ze_context_flags_t: Type = Enum(30);
const ze_command_queue_flags_t: Type = Enum(31);
const ze_command_queue_mode_t: Type = Enum(32);
const ze_command_queue_priority_t: Type = Enum(33);
const ze_command_list_flags_t: Type = Enum(34);
const ze_memory_advice_t: Type = Enum(35);
const ze_mutable_command_exp_flags_t: Type = Enum(36);
const ze_image_flags_t: Type = Enum(37);
const ze_image_type_t: Type = Enum(38);
const ze_image_format_layout_t: Type = Enum(39);
const ze_image_format_type_t: Type = Enum(40);
const ze_image_format_swizzle_t: Type = Enum(41);
const ze_image_sampler_filter_flags_t: Type = Enum(42);
const ze_device_mem_alloc_flags_t: Type = Enum(43);
const ze_host_mem_alloc_flags_t: Type = Enum(44);
const ze_memory_type_t: Type = Enum(45);
const ze_ipc_memory_flags_t: Type = Enum(46);
const ze_driver_memory_free_policy_ext_flags_t: Type = Enum(47);
const ze_memory_atomic_attr_exp_flags_t: Type = Enum(48);
const ze_fence_flags_t: Type = Enum(49);
const ze_event_pool_flags_t: Type = Enum(50);
const ze_event_scope_flags_t: Type = Enum(51);
const ze_event_counter_based_flags_t: Type = Enum(52);
const ze_module_format_t: Type = Enum(53);
const ze_module_property_flags_t: Type = Enum(54);
const ze_linkage_inspection_ext_flags_t: Type = Enum(55);
const ze_kernel_flags_t: Type = Enum(56);
const ze_cache_config_flags_t: Type = Enum(57);
const ze_kernel_indirect_access_flags_t: Type = Enum(58);
const ze_scheduling_hint_exp_flags_t: Type = Enum(59);
const ze_sampler_address_mode_t: Type = Enum(60);
const ze_sampler_filter_mode_t: Type = Enum(61);
const ze_physical_mem_flags_t: Type = Enum(62);
const ze_memory_access_attribute_t: Type = Enum(63);
const ze_fabric_vertex_exp_type_t: Type = Enum(64);
const ze_bandwidth_unit_t: Type = Enum(65);
const ze_latency_unit_t: Type = Enum(66);
const ze_fabric_edge_exp_duplexity_t: Type = Enum(67);
const ze_device_raytracing_ext_flags_t: Type = Enum(68);
const ze_raytracing_mem_alloc_ext_flags_t: Type = Enum(69);
const ze_device_fp_atomic_ext_flags_t: Type = Enum(70);
const ze_memory_compression_hints_ext_flags_t: Type = Enum(71);
const ze_device_memory_ext_type_t: Type = Enum(72);
const ze_event_query_kernel_timestamps_ext_flags_t: Type = Enum(73);
const ze_device_readonly_memory_capability_t: Type = Enum(74);
const ze_relaxed_allocation_limits_ext_flags_t: Type = Enum(75);
const ze_relaxed_allocation_limits_exp_flags_t: Type = Enum(76);
const ze_rtas_device_exp_flags_t: Type = Enum(77);
const ze_event_pool_counter_based_exp_flags_t: Type = Enum(78);
const ze_mutable_command_list_exp_flags_t: Type = Enum(79);
const ze_image_bindless_exp_flags_t: Type = Enum(80);
const ze_driver_ddi_handle_ext_flags_t: Type = Enum(81);
const ze_rtas_device_ext_flags_t: Type = Enum(82);
const ze_event_sync_mode_flags_t: Type = Enum(83);
const ze_ipc_mem_handle_type_flags_t: Type = Enum(84);
const ze_device_event_properties_flags_t: Type = Enum(85);
const ze_device_dp_capability_flags_t: Type = Enum(86);
const ze_device_input_data_type_flags_t: Type = Enum(87);
const ze_device_output_data_type_flags_t: Type = Enum(88);
const ze_record_replay_graph_ext_flags_t: Type = Enum(89);
const ze_record_replay_graph_ext_dump_mode_t: Type = Enum(90);
const ze_rtas_builder_ext_desc_t: Type = Struct(280);
const ze_rtas_builder_build_op_ext_desc_t: Type = Struct(281);
const ze_rtas_builder_ext_properties_t: Type = Struct(282);
const ze_rtas_float3_ext_t: Type = Struct(283);
const ze_rtas_aabb_ext_t: Type = Struct(284);
const ze_rtas_builder_exp_desc_t: Type = Struct(285);
const ze_rtas_builder_build_op_exp_desc_t: Type = Struct(286);
const ze_rtas_builder_exp_properties_t: Type = Struct(287);
const ze_rtas_float3_exp_t: Type = Struct(288);
const ze_rtas_aabb_exp_t: Type = Struct(289);
const ze_rtas_parallel_operation_ext_properties_t: Type = Struct(290);
const ze_rtas_parallel_operation_exp_properties_t: Type = Struct(291);
const ze_init_driver_type_desc_t: Type = Struct(292);
const ze_driver_uuid_t: Type = Struct(293);
const ze_driver_properties_t: Type = Struct(294);
const ze_driver_ipc_properties_t: Type = Struct(295);
const ze_driver_extension_properties_t: Type = Struct(296);
const ze_device_uuid_t: Type = Struct(297);
const ze_device_properties_t: Type = Struct(298);
const ze_device_compute_properties_t: Type = Struct(299);
const ze_native_kernel_uuid_t: Type = Struct(300);
const ze_device_module_properties_t: Type = Struct(301);
const ze_command_queue_group_properties_t: Type = Struct(302);
const ze_device_memory_properties_t: Type = Struct(303);
const ze_device_memory_access_properties_t: Type = Struct(304);
const ze_device_cache_properties_t: Type = Struct(305);
const ze_device_image_properties_t: Type = Struct(306);
const ze_device_external_memory_properties_t: Type = Struct(307);
const ze_device_p2p_properties_t: Type = Struct(308);
const ze_pci_address_ext_t: Type = Struct(309);
const ze_pci_speed_ext_t: Type = Struct(310);
const ze_pci_ext_properties_t: Type = Struct(311);
const ze_external_semaphore_ext_desc_t: Type = Struct(312);
const ze_device_vector_width_properties_ext_t: Type = Struct(313);
const ze_validate_runtime_requirements_output_t: Type = Struct(314);
const ze_context_desc_t: Type = Struct(315);
const ze_command_queue_desc_t: Type = Struct(316);
const ze_command_list_desc_t: Type = Struct(317);
const ze_copy_region_t: Type = Struct(318);
const ze_image_region_t: Type = Struct(319);
const ze_group_count_t: Type = Struct(320);
const ze_external_semaphore_signal_params_ext_t: Type = Struct(321);
const ze_external_semaphore_wait_params_ext_t: Type = Struct(322);
const ze_group_size_t: Type = Struct(323);
const ze_mutable_command_id_exp_desc_t: Type = Struct(324);
const ze_mutable_commands_exp_desc_t: Type = Struct(325);
const ze_image_format_t: Type = Struct(326);
const ze_image_desc_t: Type = Struct(327);
const ze_image_properties_t: Type = Struct(328);
const ze_image_allocation_ext_properties_t: Type = Struct(329);
const ze_image_memory_properties_exp_t: Type = Struct(330);
const ze_device_mem_alloc_desc_t: Type = Struct(331);
const ze_host_mem_alloc_desc_t: Type = Struct(332);
const ze_memory_allocation_properties_t: Type = Struct(333);
const ze_ipc_mem_handle_t: Type = Struct(334);
const ze_memory_free_ext_desc_t: Type = Struct(335);
const ze_fence_desc_t: Type = Struct(336);
const ze_event_pool_desc_t: Type = Struct(337);
const ze_ipc_event_pool_handle_t: Type = Struct(338);
const ze_event_desc_t: Type = Struct(339);
const ze_kernel_timestamp_data_t: Type = Struct(340);
const ze_kernel_timestamp_result_t: Type = Struct(341);
const ze_synchronized_timestamp_data_ext_t: Type = Struct(342);
const ze_synchronized_timestamp_result_ext_t: Type = Struct(343);
const ze_event_query_kernel_timestamps_results_ext_properties_t: Type = Struct(344);
const ze_event_counter_based_desc_t: Type = Struct(345);
const ze_ipc_event_counter_based_handle_t: Type = Struct(346);
const ze_module_constants_t: Type = Struct(347);
const ze_module_desc_t: Type = Struct(348);
const ze_module_properties_t: Type = Struct(349);
const ze_linkage_inspection_ext_desc_t: Type = Struct(350);
const ze_kernel_desc_t: Type = Struct(351);
const ze_kernel_uuid_t: Type = Struct(352);
const ze_kernel_properties_t: Type = Struct(353);
const ze_scheduling_hint_exp_desc_t: Type = Struct(354);
const ze_kernel_allocation_exp_properties_t: Type = Struct(355);
const ze_sampler_desc_t: Type = Struct(356);
const ze_physical_mem_desc_t: Type = Struct(357);
const ze_physical_mem_properties_t: Type = Struct(358);
const ze_uuid_t: Type = Struct(359);
const ze_fabric_vertex_pci_exp_address_t: Type = Struct(360);
const ze_fabric_vertex_exp_properties_t: Type = Struct(361);
const ze_fabric_edge_exp_properties_t: Type = Struct(362);
const ze_external_memory_export_desc_t: Type = Struct(363);
const ze_external_memory_import_fd_t: Type = Struct(364);
const ze_external_memory_export_fd_t: Type = Struct(365);
const ze_kernel_preferred_group_size_properties_t: Type = Struct(366);
const ze_external_memory_import_win32_handle_t: Type = Struct(367);
const ze_external_memory_export_win32_handle_t: Type = Struct(368);
const ze_device_raytracing_ext_properties_t: Type = Struct(369);
const ze_raytracing_mem_alloc_ext_desc_t: Type = Struct(370);
const ze_float_atomic_ext_properties_t: Type = Struct(371);
const ze_cache_reservation_ext_desc_t: Type = Struct(372);
const ze_eu_count_ext_t: Type = Struct(373);
const ze_srgb_ext_desc_t: Type = Struct(374);
const ze_driver_memory_free_ext_properties_t: Type = Struct(375);
const ze_memory_compression_hints_ext_desc_t: Type = Struct(376);
const ze_device_luid_ext_t: Type = Struct(377);
const ze_device_luid_ext_properties_t: Type = Struct(378);
const ze_device_memory_ext_properties_t: Type = Struct(379);
const ze_device_ip_version_ext_t: Type = Struct(380);
const ze_image_view_planar_ext_desc_t: Type = Struct(381);
const ze_event_query_kernel_timestamps_ext_properties_t: Type = Struct(382);
const ze_kernel_max_group_size_properties_ext_t: Type = Struct(383);
const ze_image_format_support_ext_properties_t: Type = Struct(384);
const ze_device_readonly_memory_ext_properties_t: Type = Struct(385);
const ze_relaxed_allocation_limits_ext_desc_t: Type = Struct(386);
const ze_relaxed_allocation_limits_exp_desc_t: Type = Struct(387);
const ze_module_program_exp_desc_t: Type = Struct(388);
const ze_scheduling_hint_exp_properties_t: Type = Struct(389);
const ze_image_view_planar_exp_desc_t: Type = Struct(390);
const ze_context_power_saving_hint_exp_desc_t: Type = Struct(391);
const ze_copy_bandwidth_exp_properties_t: Type = Struct(392);
const ze_device_p2p_bandwidth_exp_properties_t: Type = Struct(393);
const ze_sub_allocation_t: Type = Struct(394);
const ze_memory_sub_allocations_exp_properties_t: Type = Struct(395);
const ze_rtas_device_exp_properties_t: Type = Struct(396);
const ze_rtas_geometry_aabbs_exp_cb_params_t: Type = Struct(397);
const ze_event_pool_counter_based_exp_desc_t: Type = Struct(398);
const ze_mutable_command_list_exp_properties_t: Type = Struct(399);
const ze_mutable_command_list_exp_desc_t: Type = Struct(400);
const ze_mutable_kernel_argument_exp_desc_t: Type = Struct(401);
const ze_mutable_group_count_exp_desc_t: Type = Struct(402);
const ze_mutable_group_size_exp_desc_t: Type = Struct(403);
const ze_mutable_global_offset_exp_desc_t: Type = Struct(404);
const ze_device_pitched_alloc_exp_properties_t: Type = Struct(405);
const ze_image_bindless_exp_desc_t: Type = Struct(406);
const ze_image_pitched_exp_desc_t: Type = Struct(407);
const ze_mutable_graph_argument_exp_desc_t: Type = Struct(408);
const ze_external_semaphore_win32_ext_desc_t: Type = Struct(409);
const ze_external_semaphore_fd_ext_desc_t: Type = Struct(410);
const ze_driver_ddi_handles_ext_properties_t: Type = Struct(411);
const ze_device_cache_line_size_ext_t: Type = Struct(412);
const ze_rtas_device_ext_properties_t: Type = Struct(413);
const ze_rtas_geometry_aabbs_ext_cb_params_t: Type = Struct(414);
const ze_command_list_append_launch_kernel_param_cooperative_desc_t: Type = Struct(415);
const ze_external_memmap_sysmem_ext_desc_t: Type = Struct(416);
const ze_pitched_alloc_2dimage_linear_pitch_exp_info_t: Type = Struct(417);
const ze_event_counter_based_external_sync_allocation_desc_t: Type = Struct(418);
const ze_event_sync_mode_desc_t: Type = Struct(419);
const ze_ipc_mem_handle_type_ext_desc_t: Type = Struct(420);
const ze_device_event_properties_t: Type = Struct(421);
const ze_event_counter_based_external_aggregate_storage_desc_t: Type = Struct(422);
const ze_device_usablemem_size_ext_properties_t: Type = Struct(423);
const ze_custom_pitch_exp_desc_t: Type = Struct(424);
const ze_device_compute_dotproduct_ext_properties_t: Type = Struct(425);
const ze_runtime_requirements_module_desc_t: Type = Struct(426);
const ze_runtime_requirements_graph_desc_t: Type = Struct(427);
const ze_record_replay_graph_ext_properties_t: Type = Struct(428);
const ze_record_replay_graph_ext_dump_desc_t: Type = Struct(429);

const HANDLES: &[&str] = &["driver", "rtas_builder", "rtas_parallel_operation", "list", "event", "rtas_builder", "rtas_parallel_operation", "context", "device", "external_semaphore", "fabric_vertex", "image", "queue", "fence", "kernel", "graph", "executable_graph", "event_pool", "module", "build_log", "sampler", "physical_mem", "fabric_edge"];

const ENUMS: &[Names] = &[
    Names { size: 4, is_flags: false, names: &[(0x1, "ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES"), (0x2, "ZE_STRUCTURE_TYPE_DRIVER_IPC_PROPERTIES"), (0x3, "ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES"), (0x4, "ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES"), (0x5, "ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES"), (0x6, "ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES"), (0x7, "ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES"), (0x8, "ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES"), (0x9, "ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES"), (0xa, "ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES"), (0xb, "ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES"), (0xc, "ZE_STRUCTURE_TYPE_DEVICE_EXTERNAL_MEMORY_PROPERTIES"), (0xd, "ZE_STRUCTURE_TYPE_CONTEXT_DESC"), (0xe, "ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC"), (0xf, "ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC"), (0x10, "ZE_STRUCTURE_TYPE_EVENT_POOL_DESC"), (0x11, "ZE_STRUCTURE_TYPE_EVENT_DESC"), (0x12, "ZE_STRUCTURE_TYPE_FENCE_DESC"), (0x13, "ZE_STRUCTURE_TYPE_IMAGE_DESC"), (0x14, "ZE_STRUCTURE_TYPE_IMAGE_PROPERTIES"), (0x15, "ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC"), (0x16, "ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC"), (0x17, "ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES"), (0x18, "ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC"), (0x19, "ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD"), (0x1a, "ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD"), (0x1b, "ZE_STRUCTURE_TYPE_MODULE_DESC"), (0x1c, "ZE_STRUCTURE_TYPE_MODULE_PROPERTIES"), (0x1d, "ZE_STRUCTURE_TYPE_KERNEL_DESC"), (0x1e, "ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES"), (0x1f, "ZE_STRUCTURE_TYPE_SAMPLER_DESC"), (0x20, "ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC"), (0x21, "ZE_STRUCTURE_TYPE_KERNEL_PREFERRED_GROUP_SIZE_PROPERTIES"), (0x22, "ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_WIN32"), (0x23, "ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_WIN32"), (0x10001, "ZE_STRUCTURE_TYPE_DEVICE_RAYTRACING_EXT_PROPERTIES"), (0x10002, "ZE_STRUCTURE_TYPE_RAYTRACING_MEM_ALLOC_EXT_DESC"), (0x10003, "ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES"), (0x10004, "ZE_STRUCTURE_TYPE_CACHE_RESERVATION_EXT_DESC"), (0x10005, "ZE_STRUCTURE_TYPE_EU_COUNT_EXT"), (0x10006, "ZE_STRUCTURE_TYPE_SRGB_EXT_DESC"), (0x10007, "ZE_STRUCTURE_TYPE_LINKAGE_INSPECTION_EXT_DESC"), (0x10008, "ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES"), (0x10009, "ZE_STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES"), (0x1000a, "ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC"), (0x1000b, "ZE_STRUCTURE_TYPE_MEMORY_COMPRESSION_HINTS_EXT_DESC"), (0x1000c, "ZE_STRUCTURE_TYPE_IMAGE_ALLOCATION_EXT_PROPERTIES"), (0x1000d, "ZE_STRUCTURE_TYPE_DEVICE_LUID_EXT_PROPERTIES"), (0x1000e, "ZE_STRUCTURE_TYPE_DEVICE_MEMORY_EXT_PROPERTIES"), (0x1000f, "ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT"), (0x10010, "ZE_STRUCTURE_TYPE_IMAGE_VIEW_PLANAR_EXT_DESC"), (0x10011, "ZE_STRUCTURE_TYPE_EVENT_QUERY_KERNEL_TIMESTAMPS_EXT_PROPERTIES"), (0x10012, "ZE_STRUCTURE_TYPE_EVENT_QUERY_KERNEL_TIMESTAMPS_RESULTS_EXT_PROPERTIES"), (0x10013, "ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES"), (0x10014, "ZE_STRUCTURE_TYPE_IMAGE_FORMAT_SUPPORT_EXT_PROPERTIES"), (0x10015, "ZE_STRUCTURE_TYPE_DEVICE_READONLY_MEMORY_EXT_PROPERTIES"), (0x10016, "ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXT_DESC"), (0x20001, "ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC"), (0x20002, "ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC"), (0x20003, "ZE_STRUCTURE_TYPE_SCHEDULING_HINT_EXP_PROPERTIES"), (0x20004, "ZE_STRUCTURE_TYPE_SCHEDULING_HINT_EXP_DESC"), (0x20005, "ZE_STRUCTURE_TYPE_IMAGE_VIEW_PLANAR_EXP_DESC"), (0x20006, "ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2"), (0x20007, "ZE_STRUCTURE_TYPE_IMAGE_MEMORY_EXP_PROPERTIES"), (0x20008, "ZE_STRUCTURE_TYPE_POWER_SAVING_HINT_EXP_DESC"), (0x20009, "ZE_STRUCTURE_TYPE_COPY_BANDWIDTH_EXP_PROPERTIES"), (0x2000a, "ZE_STRUCTURE_TYPE_DEVICE_P2P_BANDWIDTH_EXP_PROPERTIES"), (0x2000b, "ZE_STRUCTURE_TYPE_FABRIC_VERTEX_EXP_PROPERTIES"), (0x2000c, "ZE_STRUCTURE_TYPE_FABRIC_EDGE_EXP_PROPERTIES"), (0x2000d, "ZE_STRUCTURE_TYPE_MEMORY_SUB_ALLOCATIONS_EXP_PROPERTIES"), (0x2000e, "ZE_STRUCTURE_TYPE_RTAS_BUILDER_EXP_DESC"), (0x2000f, "ZE_STRUCTURE_TYPE_RTAS_BUILDER_BUILD_OP_EXP_DESC"), (0x20010, "ZE_STRUCTURE_TYPE_RTAS_BUILDER_EXP_PROPERTIES"), (0x20011, "ZE_STRUCTURE_TYPE_RTAS_PARALLEL_OPERATION_EXP_PROPERTIES"), (0x20012, "ZE_STRUCTURE_TYPE_RTAS_DEVICE_EXP_PROPERTIES"), (0x20013, "ZE_STRUCTURE_TYPE_RTAS_GEOMETRY_AABBS_EXP_CB_PARAMS"), (0x20014, "ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC"), (0x20015, "ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_PROPERTIES"), (0x20016, "ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC"), (0x20017, "ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_ID_EXP_DESC"), (0x20018, "ZE_STRUCTURE_TYPE_MUTABLE_COMMANDS_EXP_DESC"), (0x20019, "ZE_STRUCTURE_TYPE_MUTABLE_KERNEL_ARGUMENT_EXP_DESC"), (0x2001a, "ZE_STRUCTURE_TYPE_MUTABLE_GROUP_COUNT_EXP_DESC"), (0x2001b, "ZE_STRUCTURE_TYPE_MUTABLE_GROUP_SIZE_EXP_DESC"), (0x2001c, "ZE_STRUCTURE_TYPE_MUTABLE_GLOBAL_OFFSET_EXP_DESC"), (0x2001d, "ZE_STRUCTURE_TYPE_PITCHED_ALLOC_DEVICE_EXP_PROPERTIES"), (0x2001e, "ZE_STRUCTURE_TYPE_BINDLESS_IMAGE_EXP_DESC"), (0x2001f, "ZE_STRUCTURE_TYPE_PITCHED_IMAGE_EXP_DESC"), (0x20020, "ZE_STRUCTURE_TYPE_MUTABLE_GRAPH_ARGUMENT_EXP_DESC"), (0x20021, "ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC"), (0x20022, "ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_EXT_DESC"), (0x20023, "ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_WIN32_EXT_DESC"), (0x20024, "ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_FD_EXT_DESC"), (0x20025, "ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS_EXT"), (0x20026, "ZE_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_WAIT_PARAMS_EXT"), (0x20027, "ZE_STRUCTURE_TYPE_DRIVER_DDI_HANDLES_EXT_PROPERTIES"), (0x20028, "ZE_STRUCTURE_TYPE_DEVICE_CACHELINE_SIZE_EXT"), (0x20029, "ZE_STRUCTURE_TYPE_DEVICE_VECTOR_WIDTH_PROPERTIES_EXT"), (0x20030, "ZE_STRUCTURE_TYPE_RTAS_BUILDER_EXT_DESC"), (0x20031, "ZE_STRUCTURE_TYPE_RTAS_BUILDER_BUILD_OP_EXT_DESC"), (0x20032, "ZE_STRUCTURE_TYPE_RTAS_BUILDER_EXT_PROPERTIES"), (0x20033, "ZE_STRUCTURE_TYPE_RTAS_PARALLEL_OPERATION_EXT_PROPERTIES"), (0x20034, "ZE_STRUCTURE_TYPE_RTAS_DEVICE_EXT_PROPERTIES"), (0x20035, "ZE_STRUCTURE_TYPE_RTAS_GEOMETRY_AABBS_EXT_CB_PARAMS"), (0x20036, "ZE_STRUCTURE_TYPE_COMMAND_LIST_APPEND_PARAM_COOPERATIVE_DESC"), (0x20037, "ZE_STRUCTURE_TYPE_EXTERNAL_MEMMAP_SYSMEM_EXT_DESC"), (0x20038, "ZE_STRUCTURE_TYPE_PITCHED_ALLOC_2DIMAGE_LINEAR_PITCH_EXP_INFO"), (0x20039, "ZE_STRUCTURE_TYPE_KERNEL_ALLOCATION_PROPERTIES"), (0x2003a, "ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_DESC"), (0x2003b, "ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_EXTERNAL_SYNC_ALLOCATION_DESC"), (0x2003c, "ZE_STRUCTURE_TYPE_EVENT_SYNC_MODE_DESC"), (0x2003d, "ZE_STRUCTURE_TYPE_IPC_MEM_HANDLE_TYPE_EXT_DESC"), (0x2003e, "ZE_STRUCTURE_TYPE_DEVICE_EVENT_PROPERTIES"), (0x2003f, "ZE_STRUCTURE_TYPE_EVENT_COUNTER_BASED_EXTERNAL_AGGREGATE_STORAGE_DESC"), (0x20040, "ZE_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES"), (0x20041, "ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES"), (0x20042, "ZE_STRUCTURE_TYPE_CUSTOM_PITCH_EXP_DESC"), (0x20043, "ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_DOTPRODUCT_EXT_PROPERTIES"), (0x20044, "ZE_STRUCTURE_TYPE_RUNTIME_REQUIREMENTS_MODULE_DESC"), (0x20045, "ZE_STRUCTURE_TYPE_RUNTIME_REQUIREMENTS_GRAPH_DESC"), (0x20046, "ZE_STRUCTURE_TYPE_RUNTIME_REQUIREMENTS_OUTPUT"), (0x20047, "ZE_STRUCTURE_TYPE_RECORD_REPLAY_GRAPH_EXT_PROPERTIES"), (0x20048, "ZE_STRUCTURE_TYPE_RECORD_REPLAY_GRAPH_EXT_DUMP_DESC")] },
    Names { size: 4, is_flags: false, names: &[(0x10000, "ZE_RTAS_BUILDER_EXT_VERSION_1_0")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_RTAS_FORMAT_EXT_INVALID"), (0x7ffffffe, "ZE_RTAS_FORMAT_EXT_MAX")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_RTAS_BUILDER_BUILD_QUALITY_HINT_EXT_LOW"), (0x1, "ZE_RTAS_BUILDER_BUILD_QUALITY_HINT_EXT_MEDIUM"), (0x2, "ZE_RTAS_BUILDER_BUILD_QUALITY_HINT_EXT_HIGH")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_RTAS_BUILDER_BUILD_OP_EXT_FLAG_COMPACT"), (0x2, "ZE_RTAS_BUILDER_BUILD_OP_EXT_FLAG_NO_DUPLICATE_ANYHIT_INVOCATION")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_RTAS_BUILDER_EXT_FLAG_RESERVED")] },
    Names { size: 4, is_flags: false, names: &[(0x10000, "ZE_RTAS_BUILDER_EXP_VERSION_1_0")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_RTAS_FORMAT_EXP_INVALID"), (0x7ffffffe, "ZE_RTAS_FORMAT_EXP_MAX")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_RTAS_BUILDER_BUILD_QUALITY_HINT_EXP_LOW"), (0x1, "ZE_RTAS_BUILDER_BUILD_QUALITY_HINT_EXP_MEDIUM"), (0x2, "ZE_RTAS_BUILDER_BUILD_QUALITY_HINT_EXP_HIGH")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_RTAS_BUILDER_BUILD_OP_EXP_FLAG_COMPACT"), (0x2, "ZE_RTAS_BUILDER_BUILD_OP_EXP_FLAG_NO_DUPLICATE_ANYHIT_INVOCATION")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_RTAS_BUILDER_EXP_FLAG_RESERVED")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_RTAS_PARALLEL_OPERATION_EXT_FLAG_RESERVED")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_RTAS_PARALLEL_OPERATION_EXP_FLAG_RESERVED")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_INIT_FLAG_GPU_ONLY"), (0x2, "ZE_INIT_FLAG_VPU_ONLY")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_INIT_DRIVER_TYPE_FLAG_GPU"), (0x2, "ZE_INIT_DRIVER_TYPE_FLAG_NPU")] },
    Names { size: 4, is_flags: false, names: &[(0x10000, "ZE_API_VERSION_1_0"), (0x10001, "ZE_API_VERSION_1_1"), (0x10002, "ZE_API_VERSION_1_2"), (0x10003, "ZE_API_VERSION_1_3"), (0x10004, "ZE_API_VERSION_1_4"), (0x10005, "ZE_API_VERSION_1_5"), (0x10006, "ZE_API_VERSION_1_6"), (0x10007, "ZE_API_VERSION_1_7"), (0x10008, "ZE_API_VERSION_1_8"), (0x10009, "ZE_API_VERSION_1_9"), (0x1000a, "ZE_API_VERSION_1_10"), (0x1000b, "ZE_API_VERSION_1_11"), (0x1000c, "ZE_API_VERSION_1_12"), (0x1000d, "ZE_API_VERSION_1_13"), (0x1000e, "ZE_API_VERSION_1_14"), (0x1000f, "ZE_API_VERSION_1_15"), (0x10010, "ZE_API_VERSION_1_16"), (0x10011, "ZE_API_VERSION_1_17")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_IPC_PROPERTY_FLAG_MEMORY"), (0x2, "ZE_IPC_PROPERTY_FLAG_EVENT_POOL"), (0x4, "ZE_IPC_PROPERTY_FLAG_FABRIC_ACCESSIBLE")] },
    Names { size: 4, is_flags: false, names: &[(0x1, "ZE_DEVICE_TYPE_GPU"), (0x2, "ZE_DEVICE_TYPE_CPU"), (0x3, "ZE_DEVICE_TYPE_FPGA"), (0x4, "ZE_DEVICE_TYPE_MCA"), (0x5, "ZE_DEVICE_TYPE_VPU")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_PROPERTY_FLAG_INTEGRATED"), (0x2, "ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE"), (0x4, "ZE_DEVICE_PROPERTY_FLAG_ECC"), (0x8, "ZE_DEVICE_PROPERTY_FLAG_ONDEMANDPAGING")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_MODULE_FLAG_FP16"), (0x2, "ZE_DEVICE_MODULE_FLAG_FP64"), (0x4, "ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS"), (0x8, "ZE_DEVICE_MODULE_FLAG_DP4A")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_FP_FLAG_DENORM"), (0x2, "ZE_DEVICE_FP_FLAG_INF_NAN"), (0x4, "ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST"), (0x8, "ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO"), (0x10, "ZE_DEVICE_FP_FLAG_ROUND_TO_INF"), (0x20, "ZE_DEVICE_FP_FLAG_FMA"), (0x40, "ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT"), (0x80, "ZE_DEVICE_FP_FLAG_SOFT_FLOAT")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE"), (0x2, "ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY"), (0x4, "ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS"), (0x8, "ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_METRICS")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_MEMORY_PROPERTY_FLAG_TBD")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_MEMORY_ACCESS_CAP_FLAG_RW"), (0x2, "ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC"), (0x4, "ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT"), (0x8, "ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_CACHE_PROPERTY_FLAG_USER_CONTROL")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD"), (0x2, "ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF"), (0x4, "ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_WIN32"), (0x8, "ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_WIN32_KMT"), (0x10, "ZE_EXTERNAL_MEMORY_TYPE_FLAG_D3D11_TEXTURE"), (0x20, "ZE_EXTERNAL_MEMORY_TYPE_FLAG_D3D11_TEXTURE_KMT"), (0x40, "ZE_EXTERNAL_MEMORY_TYPE_FLAG_D3D12_HEAP"), (0x80, "ZE_EXTERNAL_MEMORY_TYPE_FLAG_D3D12_RESOURCE")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS"), (0x2, "ZE_DEVICE_P2P_PROPERTY_FLAG_ATOMICS")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_CACHE_EXT_REGION_ZE_CACHE_REGION_DEFAULT"), (0x1, "ZE_CACHE_EXT_REGION_ZE_CACHE_RESERVE_REGION"), (0x2, "ZE_CACHE_EXT_REGION_ZE_CACHE_NON_RESERVED_REGION")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_OPAQUE_FD"), (0x2, "ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_OPAQUE_WIN32"), (0x4, "ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_OPAQUE_WIN32_KMT"), (0x8, "ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_D3D12_FENCE"), (0x10, "ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_D3D11_FENCE"), (0x20, "ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_KEYED_MUTEX"), (0x40, "ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_KEYED_MUTEX_KMT"), (0x80, "ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_VK_TIMELINE_SEMAPHORE_FD"), (0x100, "ZE_EXTERNAL_SEMAPHORE_EXT_FLAG_VK_TIMELINE_SEMAPHORE_WIN32")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_VALIDATE_RUNTIME_REQUIREMENTS_RESULT_NOT_APPLICABLE"), (0x1, "ZE_VALIDATE_RUNTIME_REQUIREMENTS_RESULT_REQUIREMENTS_MET"), (0x2, "ZE_VALIDATE_RUNTIME_REQUIREMENTS_RESULT_REQUIREMENTS_MET_RECOMPILATION_ADVISABLE"), (0x3, "ZE_VALIDATE_RUNTIME_REQUIREMENTS_RESULT_REQUIREMENTS_NOT_MET")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_CONTEXT_FLAG_TBD")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_COMMAND_QUEUE_FLAG_EXPLICIT_ONLY"), (0x2, "ZE_COMMAND_QUEUE_FLAG_IN_ORDER"), (0x4, "ZE_COMMAND_QUEUE_FLAG_COPY_OFFLOAD_HINT")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_COMMAND_QUEUE_MODE_DEFAULT"), (0x1, "ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS"), (0x2, "ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_COMMAND_QUEUE_PRIORITY_NORMAL"), (0x1, "ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_LOW"), (0x2, "ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_COMMAND_LIST_FLAG_RELAXED_ORDERING"), (0x2, "ZE_COMMAND_LIST_FLAG_MAXIMIZE_THROUGHPUT"), (0x4, "ZE_COMMAND_LIST_FLAG_EXPLICIT_ONLY"), (0x8, "ZE_COMMAND_LIST_FLAG_IN_ORDER"), (0x10, "ZE_COMMAND_LIST_FLAG_EXP_CLONEABLE"), (0x20, "ZE_COMMAND_LIST_FLAG_COPY_OFFLOAD_HINT")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_MEMORY_ADVICE_SET_READ_MOSTLY"), (0x1, "ZE_MEMORY_ADVICE_CLEAR_READ_MOSTLY"), (0x2, "ZE_MEMORY_ADVICE_SET_PREFERRED_LOCATION"), (0x3, "ZE_MEMORY_ADVICE_CLEAR_PREFERRED_LOCATION"), (0x4, "ZE_MEMORY_ADVICE_SET_NON_ATOMIC_MOSTLY"), (0x5, "ZE_MEMORY_ADVICE_CLEAR_NON_ATOMIC_MOSTLY"), (0x6, "ZE_MEMORY_ADVICE_BIAS_CACHED"), (0x7, "ZE_MEMORY_ADVICE_BIAS_UNCACHED"), (0x8, "ZE_MEMORY_ADVICE_SET_SYSTEM_MEMORY_PREFERRED_LOCATION"), (0x9, "ZE_MEMORY_ADVICE_CLEAR_SYSTEM_MEMORY_PREFERRED_LOCATION")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_ARGUMENTS"), (0x2, "ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_COUNT"), (0x4, "ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_SIZE"), (0x8, "ZE_MUTABLE_COMMAND_EXP_FLAG_GLOBAL_OFFSET"), (0x10, "ZE_MUTABLE_COMMAND_EXP_FLAG_SIGNAL_EVENT"), (0x20, "ZE_MUTABLE_COMMAND_EXP_FLAG_WAIT_EVENTS"), (0x40, "ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION"), (0x80, "ZE_MUTABLE_COMMAND_EXP_FLAG_GRAPH_ARGUMENTS")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_IMAGE_FLAG_KERNEL_WRITE"), (0x2, "ZE_IMAGE_FLAG_BIAS_UNCACHED")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_IMAGE_TYPE_1D"), (0x1, "ZE_IMAGE_TYPE_1DARRAY"), (0x2, "ZE_IMAGE_TYPE_2D"), (0x3, "ZE_IMAGE_TYPE_2DARRAY"), (0x4, "ZE_IMAGE_TYPE_3D"), (0x5, "ZE_IMAGE_TYPE_BUFFER")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_IMAGE_FORMAT_LAYOUT_8"), (0x1, "ZE_IMAGE_FORMAT_LAYOUT_16"), (0x2, "ZE_IMAGE_FORMAT_LAYOUT_32"), (0x3, "ZE_IMAGE_FORMAT_LAYOUT_8_8"), (0x4, "ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8"), (0x5, "ZE_IMAGE_FORMAT_LAYOUT_16_16"), (0x6, "ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16"), (0x7, "ZE_IMAGE_FORMAT_LAYOUT_32_32"), (0x8, "ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32"), (0x9, "ZE_IMAGE_FORMAT_LAYOUT_10_10_10_2"), (0xa, "ZE_IMAGE_FORMAT_LAYOUT_11_11_10"), (0xb, "ZE_IMAGE_FORMAT_LAYOUT_5_6_5"), (0xc, "ZE_IMAGE_FORMAT_LAYOUT_5_5_5_1"), (0xd, "ZE_IMAGE_FORMAT_LAYOUT_4_4_4_4"), (0xe, "ZE_IMAGE_FORMAT_LAYOUT_Y8"), (0xf, "ZE_IMAGE_FORMAT_LAYOUT_NV12"), (0x10, "ZE_IMAGE_FORMAT_LAYOUT_YUYV"), (0x11, "ZE_IMAGE_FORMAT_LAYOUT_VYUY"), (0x12, "ZE_IMAGE_FORMAT_LAYOUT_YVYU"), (0x13, "ZE_IMAGE_FORMAT_LAYOUT_UYVY"), (0x14, "ZE_IMAGE_FORMAT_LAYOUT_AYUV"), (0x15, "ZE_IMAGE_FORMAT_LAYOUT_P010"), (0x16, "ZE_IMAGE_FORMAT_LAYOUT_Y410"), (0x17, "ZE_IMAGE_FORMAT_LAYOUT_P012"), (0x18, "ZE_IMAGE_FORMAT_LAYOUT_Y16"), (0x19, "ZE_IMAGE_FORMAT_LAYOUT_P016"), (0x1a, "ZE_IMAGE_FORMAT_LAYOUT_Y216"), (0x1b, "ZE_IMAGE_FORMAT_LAYOUT_P216"), (0x1c, "ZE_IMAGE_FORMAT_LAYOUT_P8"), (0x1d, "ZE_IMAGE_FORMAT_LAYOUT_YUY2"), (0x1e, "ZE_IMAGE_FORMAT_LAYOUT_A8P8"), (0x1f, "ZE_IMAGE_FORMAT_LAYOUT_IA44"), (0x20, "ZE_IMAGE_FORMAT_LAYOUT_AI44"), (0x21, "ZE_IMAGE_FORMAT_LAYOUT_Y416"), (0x22, "ZE_IMAGE_FORMAT_LAYOUT_Y210"), (0x23, "ZE_IMAGE_FORMAT_LAYOUT_I420"), (0x24, "ZE_IMAGE_FORMAT_LAYOUT_YV12"), (0x25, "ZE_IMAGE_FORMAT_LAYOUT_400P"), (0x26, "ZE_IMAGE_FORMAT_LAYOUT_422H"), (0x27, "ZE_IMAGE_FORMAT_LAYOUT_422V"), (0x28, "ZE_IMAGE_FORMAT_LAYOUT_444P"), (0x29, "ZE_IMAGE_FORMAT_LAYOUT_RGBP"), (0x2a, "ZE_IMAGE_FORMAT_LAYOUT_BRGP"), (0x2b, "ZE_IMAGE_FORMAT_LAYOUT_8_8_8"), (0x2c, "ZE_IMAGE_FORMAT_LAYOUT_16_16_16"), (0x2d, "ZE_IMAGE_FORMAT_LAYOUT_32_32_32")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_IMAGE_FORMAT_TYPE_UINT"), (0x1, "ZE_IMAGE_FORMAT_TYPE_SINT"), (0x2, "ZE_IMAGE_FORMAT_TYPE_UNORM"), (0x3, "ZE_IMAGE_FORMAT_TYPE_SNORM"), (0x4, "ZE_IMAGE_FORMAT_TYPE_FLOAT")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_IMAGE_FORMAT_SWIZZLE_R"), (0x1, "ZE_IMAGE_FORMAT_SWIZZLE_G"), (0x2, "ZE_IMAGE_FORMAT_SWIZZLE_B"), (0x3, "ZE_IMAGE_FORMAT_SWIZZLE_A"), (0x4, "ZE_IMAGE_FORMAT_SWIZZLE_0"), (0x5, "ZE_IMAGE_FORMAT_SWIZZLE_1"), (0x6, "ZE_IMAGE_FORMAT_SWIZZLE_X"), (0x7, "ZE_IMAGE_FORMAT_SWIZZLE_D")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_IMAGE_SAMPLER_FILTER_FLAG_POINT"), (0x2, "ZE_IMAGE_SAMPLER_FILTER_FLAG_LINEAR")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_MEM_ALLOC_FLAG_BIAS_CACHED"), (0x2, "ZE_DEVICE_MEM_ALLOC_FLAG_BIAS_UNCACHED"), (0x4, "ZE_DEVICE_MEM_ALLOC_FLAG_BIAS_INITIAL_PLACEMENT")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_HOST_MEM_ALLOC_FLAG_BIAS_CACHED"), (0x2, "ZE_HOST_MEM_ALLOC_FLAG_BIAS_UNCACHED"), (0x4, "ZE_HOST_MEM_ALLOC_FLAG_BIAS_WRITE_COMBINED"), (0x8, "ZE_HOST_MEM_ALLOC_FLAG_BIAS_INITIAL_PLACEMENT"), (0x10, "ZE_HOST_MEM_ALLOC_FLAG_MEM_READ_ONLY")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_MEMORY_TYPE_UNKNOWN"), (0x1, "ZE_MEMORY_TYPE_HOST"), (0x2, "ZE_MEMORY_TYPE_DEVICE"), (0x3, "ZE_MEMORY_TYPE_SHARED"), (0x4, "ZE_MEMORY_TYPE_HOST_IMPORTED")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_IPC_MEMORY_FLAG_BIAS_CACHED"), (0x2, "ZE_IPC_MEMORY_FLAG_BIAS_UNCACHED")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE"), (0x2, "ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_NO_ATOMICS"), (0x2, "ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_NO_HOST_ATOMICS"), (0x4, "ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_HOST_ATOMICS"), (0x8, "ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_NO_DEVICE_ATOMICS"), (0x10, "ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_DEVICE_ATOMICS"), (0x20, "ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_NO_SYSTEM_ATOMICS"), (0x40, "ZE_MEMORY_ATOMIC_ATTR_EXP_FLAG_SYSTEM_ATOMICS")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_FENCE_FLAG_SIGNALED")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_EVENT_POOL_FLAG_HOST_VISIBLE"), (0x2, "ZE_EVENT_POOL_FLAG_IPC"), (0x4, "ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP"), (0x8, "ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_EVENT_SCOPE_FLAG_SUBDEVICE"), (0x2, "ZE_EVENT_SCOPE_FLAG_DEVICE"), (0x4, "ZE_EVENT_SCOPE_FLAG_HOST")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE"), (0x2, "ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE"), (0x4, "ZE_EVENT_COUNTER_BASED_FLAG_HOST_VISIBLE"), (0x8, "ZE_EVENT_COUNTER_BASED_FLAG_IPC"), (0x10, "ZE_EVENT_COUNTER_BASED_FLAG_DEVICE_TIMESTAMP"), (0x20, "ZE_EVENT_COUNTER_BASED_FLAG_HOST_TIMESTAMP"), (0x40, "ZE_EVENT_COUNTER_BASED_FLAG_GRAPH_EXTERNAL")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_MODULE_FORMAT_IL_SPIRV"), (0x1, "ZE_MODULE_FORMAT_NATIVE")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_MODULE_PROPERTY_FLAG_IMPORTS")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_LINKAGE_INSPECTION_EXT_FLAG_IMPORTS"), (0x2, "ZE_LINKAGE_INSPECTION_EXT_FLAG_UNRESOLVABLE_IMPORTS"), (0x4, "ZE_LINKAGE_INSPECTION_EXT_FLAG_EXPORTS")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_KERNEL_FLAG_FORCE_RESIDENCY"), (0x2, "ZE_KERNEL_FLAG_EXPLICIT_RESIDENCY")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_CACHE_CONFIG_FLAG_LARGE_SLM"), (0x2, "ZE_CACHE_CONFIG_FLAG_LARGE_DATA")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST"), (0x2, "ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE"), (0x4, "ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_SCHEDULING_HINT_EXP_FLAG_OLDEST_FIRST"), (0x2, "ZE_SCHEDULING_HINT_EXP_FLAG_ROUND_ROBIN"), (0x4, "ZE_SCHEDULING_HINT_EXP_FLAG_STALL_BASED_ROUND_ROBIN")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_SAMPLER_ADDRESS_MODE_NONE"), (0x1, "ZE_SAMPLER_ADDRESS_MODE_REPEAT"), (0x2, "ZE_SAMPLER_ADDRESS_MODE_CLAMP"), (0x3, "ZE_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER"), (0x4, "ZE_SAMPLER_ADDRESS_MODE_MIRROR")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_SAMPLER_FILTER_MODE_NEAREST"), (0x1, "ZE_SAMPLER_FILTER_MODE_LINEAR")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_PHYSICAL_MEM_FLAG_ALLOCATE_ON_DEVICE"), (0x2, "ZE_PHYSICAL_MEM_FLAG_ALLOCATE_ON_HOST")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_MEMORY_ACCESS_ATTRIBUTE_NONE"), (0x1, "ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE"), (0x2, "ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_FABRIC_VERTEX_EXP_TYPE_UNKNOWN"), (0x1, "ZE_FABRIC_VERTEX_EXP_TYPE_DEVICE"), (0x2, "ZE_FABRIC_VERTEX_EXP_TYPE_SUBDEVICE"), (0x3, "ZE_FABRIC_VERTEX_EXP_TYPE_SWITCH")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_BANDWIDTH_UNIT_UNKNOWN"), (0x1, "ZE_BANDWIDTH_UNIT_BYTES_PER_NANOSEC"), (0x2, "ZE_BANDWIDTH_UNIT_BYTES_PER_CLOCK")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_LATENCY_UNIT_UNKNOWN"), (0x1, "ZE_LATENCY_UNIT_NANOSEC"), (0x2, "ZE_LATENCY_UNIT_CLOCK"), (0x3, "ZE_LATENCY_UNIT_HOP")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_FABRIC_EDGE_EXP_DUPLEXITY_UNKNOWN"), (0x1, "ZE_FABRIC_EDGE_EXP_DUPLEXITY_HALF_DUPLEX"), (0x2, "ZE_FABRIC_EDGE_EXP_DUPLEXITY_FULL_DUPLEX")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_RAYTRACING_EXT_FLAG_RAYQUERY")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_RAYTRACING_MEM_ALLOC_EXT_FLAG_TBD")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE"), (0x2, "ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD"), (0x4, "ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX"), (0x10000, "ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE"), (0x20000, "ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD"), (0x40000, "ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_MEMORY_COMPRESSION_HINTS_EXT_FLAG_COMPRESSED"), (0x2, "ZE_MEMORY_COMPRESSION_HINTS_EXT_FLAG_UNCOMPRESSED")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_DEVICE_MEMORY_EXT_TYPE_HBM"), (0x1, "ZE_DEVICE_MEMORY_EXT_TYPE_HBM2"), (0x2, "ZE_DEVICE_MEMORY_EXT_TYPE_DDR"), (0x3, "ZE_DEVICE_MEMORY_EXT_TYPE_DDR2"), (0x4, "ZE_DEVICE_MEMORY_EXT_TYPE_DDR3"), (0x5, "ZE_DEVICE_MEMORY_EXT_TYPE_DDR4"), (0x6, "ZE_DEVICE_MEMORY_EXT_TYPE_DDR5"), (0x7, "ZE_DEVICE_MEMORY_EXT_TYPE_LPDDR"), (0x8, "ZE_DEVICE_MEMORY_EXT_TYPE_LPDDR3"), (0x9, "ZE_DEVICE_MEMORY_EXT_TYPE_LPDDR4"), (0xa, "ZE_DEVICE_MEMORY_EXT_TYPE_LPDDR5"), (0xb, "ZE_DEVICE_MEMORY_EXT_TYPE_SRAM"), (0xc, "ZE_DEVICE_MEMORY_EXT_TYPE_L1"), (0xd, "ZE_DEVICE_MEMORY_EXT_TYPE_L3"), (0xe, "ZE_DEVICE_MEMORY_EXT_TYPE_GRF"), (0xf, "ZE_DEVICE_MEMORY_EXT_TYPE_SLM"), (0x10, "ZE_DEVICE_MEMORY_EXT_TYPE_GDDR4"), (0x11, "ZE_DEVICE_MEMORY_EXT_TYPE_GDDR5"), (0x12, "ZE_DEVICE_MEMORY_EXT_TYPE_GDDR5X"), (0x13, "ZE_DEVICE_MEMORY_EXT_TYPE_GDDR6"), (0x14, "ZE_DEVICE_MEMORY_EXT_TYPE_GDDR6X"), (0x15, "ZE_DEVICE_MEMORY_EXT_TYPE_GDDR7"), (0x16, "ZE_DEVICE_MEMORY_EXT_TYPE_HBM2E"), (0x17, "ZE_DEVICE_MEMORY_EXT_TYPE_HBM3"), (0x18, "ZE_DEVICE_MEMORY_EXT_TYPE_HBM3E"), (0x19, "ZE_DEVICE_MEMORY_EXT_TYPE_HBM4"), (0x1a, "ZE_DEVICE_MEMORY_EXT_TYPE_LPDDR5X"), (0x1b, "ZE_DEVICE_MEMORY_EXT_TYPE_LPDDR6")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_EVENT_QUERY_KERNEL_TIMESTAMPS_EXT_FLAG_KERNEL"), (0x2, "ZE_EVENT_QUERY_KERNEL_TIMESTAMPS_EXT_FLAG_SYNCHRONIZED")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_DEVICE_READONLY_MEMORY_CAPABILITY_NONE"), (0x1, "ZE_DEVICE_READONLY_MEMORY_CAPABILITY_HINT"), (0x2, "ZE_DEVICE_READONLY_MEMORY_CAPABILITY_ENFORCED")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_RELAXED_ALLOCATION_LIMITS_EXT_FLAG_MAX_SIZE")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_RTAS_DEVICE_EXP_FLAG_RESERVED")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_IMMEDIATE"), (0x2, "ZE_EVENT_POOL_COUNTER_BASED_EXP_FLAG_NON_IMMEDIATE")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_MUTABLE_COMMAND_LIST_EXP_FLAG_RESERVED")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_IMAGE_BINDLESS_EXP_FLAG_BINDLESS"), (0x2, "ZE_IMAGE_BINDLESS_EXP_FLAG_SAMPLED_IMAGE")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DRIVER_DDI_HANDLE_EXT_FLAG_DDI_HANDLE_EXT_SUPPORTED")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_RTAS_DEVICE_EXT_FLAG_RESERVED")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_EVENT_SYNC_MODE_FLAG_LOW_POWER_WAIT"), (0x2, "ZE_EVENT_SYNC_MODE_FLAG_SIGNAL_INTERRUPT"), (0x4, "ZE_EVENT_SYNC_MODE_FLAG_EXTERNAL_INTERRUPT_WAIT")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_IPC_MEM_HANDLE_TYPE_FLAG_DEFAULT"), (0x2, "ZE_IPC_MEM_HANDLE_TYPE_FLAG_FABRIC_ACCESSIBLE")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_EVENT_PROPERTIES_FLAG_COUNTER_BASED_EXTERNAL_AGGREGATE_STORAGE"), (0x2, "ZE_DEVICE_EVENT_PROPERTIES_FLAG_COUNTER_BASED_IPC"), (0x4, "ZE_DEVICE_EVENT_PROPERTIES_FLAG_COUNTER_BASED_EXTERNAL_SYNC_ALLOCATION"), (0x8, "ZE_DEVICE_EVENT_PROPERTIES_FLAG_COUNTER_BASED_EXTERNAL_INTERRUPT_WAIT")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_DP_CAPABILITY_FLAG_DEVICE_NON_SYSTOLIC_DPA4_SIMD_ALL"), (0x2, "ZE_DEVICE_DP_CAPABILITY_FLAG_DEVICE_SYSTOLIC_DPAS_SIMD8"), (0x4, "ZE_DEVICE_DP_CAPABILITY_FLAG_DEVICE_SYSTOLIC_DPAS_SIMD16"), (0x8, "ZE_DEVICE_DP_CAPABILITY_FLAG_DEVICE_SYSTOLIC_BDPAS_SIMD16"), (0x10, "ZE_DEVICE_DP_CAPABILITY_FLAG_DEVICE_SYSTOLIC_DPAS_DEPTH4"), (0x20, "ZE_DEVICE_DP_CAPABILITY_FLAG_DEVICE_SYSTOLIC_DPAS_DEPTH8"), (0x40, "ZE_DEVICE_DP_CAPABILITY_FLAG_DEVICE_SYSTOLIC_BDPAS_DEPTH8"), (0x80, "ZE_DEVICE_DP_CAPABILITY_FLAG_DEVICE_SYSTOLIC_OUTPUT_MATRIX_ROWCOUNT_UPTO8"), (0x100, "ZE_DEVICE_DP_CAPABILITY_FLAG_DEVICE_SYSTOLIC_OUTPUT_MATRIX_ROWCOUNT_FIXED8")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_TYPE_NONE"), (0x2, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_ZE_DEVICE_INPUT_DATA_INT8_PACK4_PER_SIMD_LANE"), (0x4, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_INT4_PACK8_PER_SIMD_LANE"), (0x8, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_INT2_PACK8_PER_SIMD_LANE"), (0x10, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_TF32_PACK1_PER_SIMD_LANE"), (0x20, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_FP16_PACK2_PER_SIMD_LANE"), (0x40, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_BF16_PACK2_PER_SIMD_LANE"), (0x80, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_FP8_PACK4_PER_SIMD_LANE"), (0x100, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_BF8_PACK4_PER_SIMD_LANE"), (0x200, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_E2M1_PACK8_PER_SIMD_LANE"), (0x400, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_E3M0_PACK8_PER_SIMD_LANE"), (0x800, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_INT8_PACK4_PER_SIMD_LANE"), (0x1000, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_SCALING_UINT8"), (0x2000, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_SCALING_UE5M3"), (0x4000, "ZE_DEVICE_INPUT_DATA_TYPE_FLAG_DEVICE_INPUT_DATA_SCALING_UE4M3")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_DEVICE_OUTPUT_DATA_TYPE_FLAG_DEVICE_OUTPUT_DATA_INT32"), (0x2, "ZE_DEVICE_OUTPUT_DATA_TYPE_FLAG_DEVICE_OUTPUT_DATA_FP32"), (0x4, "ZE_DEVICE_OUTPUT_DATA_TYPE_FLAG_DEVICE_OUTPUT_DATA_FP16"), (0x8, "ZE_DEVICE_OUTPUT_DATA_TYPE_FLAG_DEVICE_OUTPUT_DATA_BF16")] },
    Names { size: 4, is_flags: true, names: &[(0x1, "ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_IMMUTABLE_GRAPH"), (0x2, "ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_MUTABLE_GRAPH"), (0x4, "ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_SUBGRAPHS"), (0x8, "ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_APPEND_COMMANDLIST"), (0x10, "ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_CB_EXTERNAL_IPC")] },
    Names { size: 4, is_flags: false, names: &[(0x0, "ZE_RECORD_REPLAY_GRAPH_EXT_DUMP_MODE_DETAILED"), (0x1, "ZE_RECORD_REPLAY_GRAPH_EXT_DUMP_MODE_SIMPLE")] },
];

const LAYOUTS: &[Layout] = &[
    l("zeRTASBuilderCreateExt", 24, Signed(4), true, &[f("hDriver", 0, ze_driver_handle_t, Value), f("pDescriptor", 8, ze_rtas_builder_ext_desc_t, In(Fixed(1))), f("phBuilder", 16, ze_rtas_builder_ext_handle_t, Out(Fixed(1)))]),
    l("zeRTASBuilderGetBuildPropertiesExt", 24, Signed(4), false, &[f("hBuilder", 0, ze_rtas_builder_ext_handle_t, Value), f("pBuildOpDescriptor", 8, ze_rtas_builder_build_op_ext_desc_t, In(Fixed(1))), f("pProperties", 16, ze_rtas_builder_ext_properties_t, Out(Fixed(1)))]),
    l("zeRTASBuilderBuildExt", 80, Signed(4), true, &[f("hBuilder", 0, ze_rtas_builder_ext_handle_t, Value), f("pBuildOpDescriptor", 8, ze_rtas_builder_build_op_ext_desc_t, In(Fixed(1))), f("pScratchBuffer", 16, Address, Value), f("scratchBufferSizeBytes", 24, Unsigned(8), Value), f("pRtasBuffer", 32, Address, Value), f("rtasBufferSizeBytes", 40, Unsigned(8), Value), f("hParallelOperation", 48, ze_rtas_parallel_operation_ext_handle_t, Value), f("pBuildUserPtr", 56, Address, Value), f("pBounds", 64, ze_rtas_aabb_ext_t, Out(Fixed(1))), f("pRtasBufferSizeBytes", 72, Unsigned(8), Out(Fixed(1)))]),
    l("zeRTASBuilderCommandListAppendCopyExt", 56, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("dstptr", 8, Address, Value), f("srcptr", 16, Address, Value), f("size", 24, Unsigned(8), Value), f("hSignalEvent", 32, ze_event_handle_t, Value), f("numWaitEvents", 40, Unsigned(4), Value), f("phWaitEvents", 48, ze_event_handle_t, In(Sibling(5)))]),
    l("zeRTASBuilderDestroyExt", 8, Signed(4), true, &[f("hBuilder", 0, ze_rtas_builder_ext_handle_t, Value)]),
    l("zeRTASBuilderCreateExp", 24, Signed(4), true, &[f("hDriver", 0, ze_driver_handle_t, Value), f("pDescriptor", 8, ze_rtas_builder_exp_desc_t, In(Fixed(1))), f("phBuilder", 16, ze_rtas_builder_exp_handle_t, Out(Fixed(1)))]),
    l("zeRTASBuilderGetBuildPropertiesExp", 24, Signed(4), false, &[f("hBuilder", 0, ze_rtas_builder_exp_handle_t, Value), f("pBuildOpDescriptor", 8, ze_rtas_builder_build_op_exp_desc_t, In(Fixed(1))), f("pProperties", 16, ze_rtas_builder_exp_properties_t, Out(Fixed(1)))]),
    l("zeRTASBuilderBuildExp", 80, Signed(4), true, &[f("hBuilder", 0, ze_rtas_builder_exp_handle_t, Value), f("pBuildOpDescriptor", 8, ze_rtas_builder_build_op_exp_desc_t, In(Fixed(1))), f("pScratchBuffer", 16, Address, Value), f("scratchBufferSizeBytes", 24, Unsigned(8), Value), f("pRtasBuffer", 32, Address, Value), f("rtasBufferSizeBytes", 40, Unsigned(8), Value), f("hParallelOperation", 48, ze_rtas_parallel_operation_exp_handle_t, Value), f("pBuildUserPtr", 56, Address, Value), f("pBounds", 64, ze_rtas_aabb_exp_t, Out(Fixed(1))), f("pRtasBufferSizeBytes", 72, Unsigned(8), Out(Fixed(1)))]),
    l("zeRTASBuilderDestroyExp", 8, Signed(4), true, &[f("hBuilder", 0, ze_rtas_builder_exp_handle_t, Value)]),
    l("zeRTASParallelOperationCreateExt", 16, Signed(4), true, &[f("hDriver", 0, ze_driver_handle_t, Value), f("phParallelOperation", 8, ze_rtas_parallel_operation_ext_handle_t, Out(Fixed(1)))]),
    l("zeRTASParallelOperationGetPropertiesExt", 16, Signed(4), false, &[f("hParallelOperation", 0, ze_rtas_parallel_operation_ext_handle_t, Value), f("pProperties", 8, ze_rtas_parallel_operation_ext_properties_t, Out(Fixed(1)))]),
    l("zeRTASParallelOperationJoinExt", 8, Signed(4), true, &[f("hParallelOperation", 0, ze_rtas_parallel_operation_ext_handle_t, Value)]),
    l("zeRTASParallelOperationDestroyExt", 8, Signed(4), true, &[f("hParallelOperation", 0, ze_rtas_parallel_operation_ext_handle_t, Value)]),
    l("zeRTASParallelOperationCreateExp", 16, Signed(4), true, &[f("hDriver", 0, ze_driver_handle_t, Value), f("phParallelOperation", 8, ze_rtas_parallel_operation_exp_handle_t, Out(Fixed(1)))]),
    l("zeRTASParallelOperationGetPropertiesExp", 16, Signed(4), false, &[f("hParallelOperation", 0, ze_rtas_parallel_operation_exp_handle_t, Value), f("pProperties", 8, ze_rtas_parallel_operation_exp_properties_t, Out(Fixed(1)))]),
    l("zeRTASParallelOperationJoinExp", 8, Signed(4), true, &[f("hParallelOperation", 0, ze_rtas_parallel_operation_exp_handle_t, Value)]),
    l("zeRTASParallelOperationDestroyExp", 8, Signed(4), true, &[f("hParallelOperation", 0, ze_rtas_parallel_operation_exp_handle_t, Value)]),
    l("zeInit", 4, Signed(4), true, &[f("flags", 0, ze_init_flags_t, Value)]),
    l("zeInitDrivers", 24, Signed(4), false, &[f("pCount", 0, Unsigned(4), InOut(Fixed(1))), f("phDrivers", 8, ze_driver_handle_t, Out(Pointee(0))), f("desc", 16, ze_init_driver_type_desc_t, In(Fixed(1)))]),
    l("zeDriverGet", 16, Signed(4), false, &[f("pCount", 0, Unsigned(4), InOut(Fixed(1))), f("phDrivers", 8, ze_driver_handle_t, Out(Pointee(0)))]),
    l("zeDriverGetApiVersion", 16, Signed(4), false, &[f("hDriver", 0, ze_driver_handle_t, Value), f("version", 8, ze_api_version_t, Out(Fixed(1)))]),
    l("zeDriverGetProperties", 16, Signed(4), false, &[f("hDriver", 0, ze_driver_handle_t, Value), f("pDriverProperties", 8, ze_driver_properties_t, Out(Fixed(1)))]),
    l("zeDriverGetIpcProperties", 16, Signed(4), false, &[f("hDriver", 0, ze_driver_handle_t, Value), f("pIpcProperties", 8, ze_driver_ipc_properties_t, Out(Fixed(1)))]),
    l("zeDriverGetExtensionProperties", 24, Signed(4), false, &[f("hDriver", 0, ze_driver_handle_t, Value), f("pCount", 8, Unsigned(4), InOut(Fixed(1))), f("pExtensionProperties", 16, ze_driver_extension_properties_t, Out(Pointee(1)))]),
    l("zeDriverGetExtensionFunctionAddress", 24, Signed(4), false, &[f("hDriver", 0, ze_driver_handle_t, Value), f("name", 8, Text, Value), f("ppFunctionAddress", 16, Address, Out(Fixed(1)))]),
    l("zeDriverGetLastErrorDescription", 16, Signed(4), false, &[f("hDriver", 0, ze_driver_handle_t, Value), f("ppString", 8, Text, Out(Fixed(1)))]),
    l("zeDriverRTASFormatCompatibilityCheckExt", 16, Signed(4), true, &[f("hDriver", 0, ze_driver_handle_t, Value), f("rtasFormatA", 8, ze_rtas_format_ext_t, Value), f("rtasFormatB", 12, ze_rtas_format_ext_t, Value)]),
    l("zeDriverGetDefaultContext", 8, ze_context_handle_t, false, &[f("hDriver", 0, ze_driver_handle_t, Value)]),
    l("zeDriverRTASFormatCompatibilityCheckExp", 16, Signed(4), true, &[f("hDriver", 0, ze_driver_handle_t, Value), f("rtasFormatA", 8, ze_rtas_format_exp_t, Value), f("rtasFormatB", 12, ze_rtas_format_exp_t, Value)]),
    l("zeDeviceGet", 24, Signed(4), false, &[f("hDriver", 0, ze_driver_handle_t, Value), f("pCount", 8, Unsigned(4), InOut(Fixed(1))), f("phDevices", 16, ze_device_handle_t, Out(Pointee(1)))]),
    l("zeDeviceGetSubDevices", 24, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pCount", 8, Unsigned(4), InOut(Fixed(1))), f("phSubdevices", 16, ze_device_handle_t, Out(Pointee(1)))]),
    l("zeDeviceGetProperties", 16, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pDeviceProperties", 8, ze_device_properties_t, Out(Fixed(1)))]),
    l("zeDeviceGetComputeProperties", 16, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pComputeProperties", 8, ze_device_compute_properties_t, Out(Fixed(1)))]),
    l("zeDeviceGetModuleProperties", 16, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pModuleProperties", 8, ze_device_module_properties_t, Out(Fixed(1)))]),
    l("zeDeviceGetCommandQueueGroupProperties", 24, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pCount", 8, Unsigned(4), InOut(Fixed(1))), f("pCommandQueueGroupProperties", 16, ze_command_queue_group_properties_t, Out(Pointee(1)))]),
    l("zeDeviceGetMemoryProperties", 24, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pCount", 8, Unsigned(4), InOut(Fixed(1))), f("pMemProperties", 16, ze_device_memory_properties_t, Out(Pointee(1)))]),
    l("zeDeviceGetMemoryAccessProperties", 16, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pMemAccessProperties", 8, ze_device_memory_access_properties_t, Out(Fixed(1)))]),
    l("zeDeviceGetCacheProperties", 24, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pCount", 8, Unsigned(4), InOut(Fixed(1))), f("pCacheProperties", 16, ze_device_cache_properties_t, Out(Pointee(1)))]),
    l("zeDeviceGetImageProperties", 16, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pImageProperties", 8, ze_device_image_properties_t, Out(Fixed(1)))]),
    l("zeDeviceGetExternalMemoryProperties", 16, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pExternalMemoryProperties", 8, ze_device_external_memory_properties_t, Out(Fixed(1)))]),
    l("zeDeviceGetP2PProperties", 24, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("hPeerDevice", 8, ze_device_handle_t, Value), f("pP2PProperties", 16, ze_device_p2p_properties_t, Out(Fixed(1)))]),
    l("zeDeviceCanAccessPeer", 24, Signed(4), true, &[f("hDevice", 0, ze_device_handle_t, Value), f("hPeerDevice", 8, ze_device_handle_t, Value), f("value", 16, Unsigned(1), Out(Fixed(1)))]),
    l("zeDeviceGetStatus", 8, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value)]),
    l("zeDeviceGetGlobalTimestamps", 24, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("hostTimestamp", 8, Unsigned(8), Out(Fixed(1))), f("deviceTimestamp", 16, Unsigned(8), Out(Fixed(1)))]),
    l("zeDeviceReserveCacheExt", 24, Signed(4), true, &[f("hDevice", 0, ze_device_handle_t, Value), f("cacheLevel", 8, Unsigned(8), Value), f("cacheReservationSize", 16, Unsigned(8), Value)]),
    l("zeDeviceSetCacheAdviceExt", 32, Signed(4), true, &[f("hDevice", 0, ze_device_handle_t, Value), f("ptr", 8, Address, Value), f("regionSize", 16, Unsigned(8), Value), f("cacheRegion", 24, ze_cache_ext_region_t, Value)]),
    l("zeDevicePciGetPropertiesExt", 16, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pPciProperties", 8, ze_pci_ext_properties_t, Out(Fixed(1)))]),
    l("zeDeviceGetRootDevice", 16, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("phRootDevice", 8, ze_device_handle_t, Out(Fixed(1)))]),
    l("zeDeviceImportExternalSemaphoreExt", 24, Signed(4), true, &[f("hDevice", 0, ze_device_handle_t, Value), f("desc", 8, ze_external_semaphore_ext_desc_t, In(Fixed(1))), f("phSemaphore", 16, ze_external_semaphore_ext_handle_t, Out(Fixed(1)))]),
    l("zeDeviceReleaseExternalSemaphoreExt", 8, Signed(4), true, &[f("hSemaphore", 0, ze_external_semaphore_ext_handle_t, Value)]),
    l("zeDeviceGetVectorWidthPropertiesExt", 24, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pCount", 8, Unsigned(4), InOut(Fixed(1))), f("pVectorWidthProperties", 16, ze_device_vector_width_properties_ext_t, Out(Pointee(1)))]),
    l("zeDeviceSynchronize", 8, Signed(4), true, &[f("hDevice", 0, ze_device_handle_t, Value)]),
    l("zeDeviceGetAggregatedCopyOffloadIncrementValue", 16, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("incrementValue", 8, Unsigned(4), Out(Fixed(1)))]),
    l("zeDeviceGetRuntimeRequirements", 32, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pObjDesc", 8, Address, Value), f("pSize", 16, Unsigned(8), InOut(Fixed(1))), f("pRequirements", 24, Address, Value)]),
    l("zeDeviceGetRuntimeRequirementsKey", 16, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("pKey", 8, Address, Value)]),
    l("zeDeviceValidateRuntimeRequirements", 24, Signed(4), true, &[f("hDevice", 0, ze_device_handle_t, Value), f("pRequirements", 8, Text, Value), f("pOut", 16, ze_validate_runtime_requirements_output_t, Out(Fixed(1)))]),
    l("zeDeviceGetCounterBasedEventMaxValue", 16, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("maxValue", 8, Unsigned(8), Out(Fixed(1)))]),
    l("zeDeviceGetFabricVertexExp", 16, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("phVertex", 8, ze_fabric_vertex_handle_t, Out(Fixed(1)))]),
    l("zeContextCreate", 24, Signed(4), true, &[f("hDriver", 0, ze_driver_handle_t, Value), f("desc", 8, ze_context_desc_t, In(Fixed(1))), f("phContext", 16, ze_context_handle_t, Out(Fixed(1)))]),
    l("zeContextDestroy", 8, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value)]),
    l("zeContextGetStatus", 8, Signed(4), false, &[f("hContext", 0, ze_context_handle_t, Value)]),
    l("zeContextSystemBarrier", 16, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value)]),
    l("zeContextMakeMemoryResident", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("ptr", 16, Address, Value), f("size", 24, Unsigned(8), Value)]),
    l("zeContextEvictMemory", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("ptr", 16, Address, Value), f("size", 24, Unsigned(8), Value)]),
    l("zeContextMakeImageResident", 24, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("hImage", 16, ze_image_handle_t, Value)]),
    l("zeContextEvictImage", 24, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("hImage", 16, ze_image_handle_t, Value)]),
    l("zeContextCreateEx", 40, Signed(4), true, &[f("hDriver", 0, ze_driver_handle_t, Value), f("desc", 8, ze_context_desc_t, In(Fixed(1))), f("numDevices", 16, Unsigned(4), Value), f("phDevices", 24, ze_device_handle_t, In(Sibling(2))), f("phContext", 32, ze_context_handle_t, Out(Fixed(1)))]),
    l("zeCommandQueueCreate", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("desc", 16, ze_command_queue_desc_t, In(Fixed(1))), f("phCommandQueue", 24, ze_command_queue_handle_t, Out(Fixed(1)))]),
    l("zeCommandQueueDestroy", 8, Signed(4), true, &[f("hCommandQueue", 0, ze_command_queue_handle_t, Value)]),
    l("zeCommandQueueExecuteCommandLists", 32, Signed(4), true, &[f("hCommandQueue", 0, ze_command_queue_handle_t, Value), f("numCommandLists", 8, Unsigned(4), Value), f("phCommandLists", 16, ze_command_list_handle_t, In(Sibling(1))), f("hFence", 24, ze_fence_handle_t, Value)]),
    l("zeCommandQueueSynchronize", 16, Signed(4), true, &[f("hCommandQueue", 0, ze_command_queue_handle_t, Value), f("timeout", 8, Unsigned(8), Value)]),
    l("zeCommandQueueGetOrdinal", 16, Signed(4), false, &[f("hCommandQueue", 0, ze_command_queue_handle_t, Value), f("pOrdinal", 8, Unsigned(4), Out(Fixed(1)))]),
    l("zeCommandQueueGetIndex", 16, Signed(4), false, &[f("hCommandQueue", 0, ze_command_queue_handle_t, Value), f("pIndex", 8, Unsigned(4), Out(Fixed(1)))]),
    l("zeCommandQueueGetFlags", 16, Signed(4), false, &[f("hCmdQueue", 0, ze_command_queue_handle_t, Value), f("pFlags", 8, ze_command_queue_flags_t, Out(Fixed(1)))]),
    l("zeCommandQueueGetMode", 16, Signed(4), false, &[f("hCmdQueue", 0, ze_command_queue_handle_t, Value), f("pMode", 8, ze_command_queue_mode_t, Out(Fixed(1)))]),
    l("zeCommandQueueGetPriority", 16, Signed(4), false, &[f("hCmdQueue", 0, ze_command_queue_handle_t, Value), f("pPriority", 8, ze_command_queue_priority_t, Out(Fixed(1)))]),
    l("zeCommandListCreate", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("desc", 16, ze_command_list_desc_t, In(Fixed(1))), f("phCommandList", 24, ze_command_list_handle_t, Out(Fixed(1)))]),
    l("zeCommandListCreateImmediate", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("altdesc", 16, ze_command_queue_desc_t, In(Fixed(1))), f("phCommandList", 24, ze_command_list_handle_t, Out(Fixed(1)))]),
    l("zeCommandListDestroy", 8, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value)]),
    l("zeCommandListClose", 8, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value)]),
    l("zeCommandListReset", 8, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value)]),
    l("zeCommandListAppendWriteGlobalTimestamp", 40, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("dstptr", 8, Address, Value), f("hSignalEvent", 16, ze_event_handle_t, Value), f("numWaitEvents", 24, Unsigned(4), Value), f("phWaitEvents", 32, ze_event_handle_t, In(Sibling(3)))]),
    l("zeCommandListAppendBarrier", 32, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hSignalEvent", 8, ze_event_handle_t, Value), f("numWaitEvents", 16, Unsigned(4), Value), f("phWaitEvents", 24, ze_event_handle_t, In(Sibling(2)))]),
    l("zeCommandListAppendMemoryRangesBarrier", 56, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("numRanges", 8, Unsigned(4), Value), f("pRangeSizes", 16, Unsigned(8), In(Sibling(1))), f("pRanges", 24, Address, In(Sibling(1))), f("hSignalEvent", 32, ze_event_handle_t, Value), f("numWaitEvents", 40, Unsigned(4), Value), f("phWaitEvents", 48, ze_event_handle_t, In(Sibling(5)))]),
    l("zeCommandListAppendMemoryCopy", 56, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("dstptr", 8, Address, Value), f("srcptr", 16, Address, Value), f("size", 24, Unsigned(8), Value), f("hSignalEvent", 32, ze_event_handle_t, Value), f("numWaitEvents", 40, Unsigned(4), Value), f("phWaitEvents", 48, ze_event_handle_t, In(Sibling(5)))]),
    l("zeCommandListAppendMemoryFill", 64, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("ptr", 8, Address, Value), f("pattern", 16, Byte, In(Sibling(3))), f("pattern_size", 24, Unsigned(8), Value), f("size", 32, Unsigned(8), Value), f("hSignalEvent", 40, ze_event_handle_t, Value), f("numWaitEvents", 48, Unsigned(4), Value), f("phWaitEvents", 56, ze_event_handle_t, In(Sibling(6)))]),
    l("zeCommandListAppendMemoryCopyRegion", 80, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("dstptr", 8, Address, Value), f("dstRegion", 16, ze_copy_region_t, In(Fixed(1))), f("dstPitch", 24, Unsigned(4), Value), f("dstSlicePitch", 28, Unsigned(4), Value), f("srcptr", 32, Address, Value), f("srcRegion", 40, ze_copy_region_t, In(Fixed(1))), f("srcPitch", 48, Unsigned(4), Value), f("srcSlicePitch", 52, Unsigned(4), Value), f("hSignalEvent", 56, ze_event_handle_t, Value), f("numWaitEvents", 64, Unsigned(4), Value), f("phWaitEvents", 72, ze_event_handle_t, In(Sibling(10)))]),
    l("zeCommandListAppendMemoryCopyFromContext", 64, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("dstptr", 8, Address, Value), f("hContextSrc", 16, ze_context_handle_t, Value), f("srcptr", 24, Address, Value), f("size", 32, Unsigned(8), Value), f("hSignalEvent", 40, ze_event_handle_t, Value), f("numWaitEvents", 48, Unsigned(4), Value), f("phWaitEvents", 56, ze_event_handle_t, In(Sibling(6)))]),
    l("zeCommandListAppendImageCopy", 48, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hDstImage", 8, ze_image_handle_t, Value), f("hSrcImage", 16, ze_image_handle_t, Value), f("hSignalEvent", 24, ze_event_handle_t, Value), f("numWaitEvents", 32, Unsigned(4), Value), f("phWaitEvents", 40, ze_event_handle_t, In(Sibling(4)))]),
    l("zeCommandListAppendImageCopyRegion", 64, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hDstImage", 8, ze_image_handle_t, Value), f("hSrcImage", 16, ze_image_handle_t, Value), f("pDstRegion", 24, ze_image_region_t, In(Fixed(1))), f("pSrcRegion", 32, ze_image_region_t, In(Fixed(1))), f("hSignalEvent", 40, ze_event_handle_t, Value), f("numWaitEvents", 48, Unsigned(4), Value), f("phWaitEvents", 56, ze_event_handle_t, In(Sibling(6)))]),
    l("zeCommandListAppendImageCopyToMemory", 56, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("dstptr", 8, Address, Value), f("hSrcImage", 16, ze_image_handle_t, Value), f("pSrcRegion", 24, ze_image_region_t, In(Fixed(1))), f("hSignalEvent", 32, ze_event_handle_t, Value), f("numWaitEvents", 40, Unsigned(4), Value), f("phWaitEvents", 48, ze_event_handle_t, In(Sibling(5)))]),
    l("zeCommandListAppendImageCopyFromMemory", 56, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hDstImage", 8, ze_image_handle_t, Value), f("srcptr", 16, Address, Value), f("pDstRegion", 24, ze_image_region_t, In(Fixed(1))), f("hSignalEvent", 32, ze_event_handle_t, Value), f("numWaitEvents", 40, Unsigned(4), Value), f("phWaitEvents", 48, ze_event_handle_t, In(Sibling(5)))]),
    l("zeCommandListAppendMemoryPrefetch", 24, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("ptr", 8, Address, Value), f("size", 16, Unsigned(8), Value)]),
    l("zeCommandListAppendMemAdvise", 40, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("ptr", 16, Address, Value), f("size", 24, Unsigned(8), Value), f("advice", 32, ze_memory_advice_t, Value)]),
    l("zeCommandListAppendSignalEvent", 16, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hEvent", 8, ze_event_handle_t, Value)]),
    l("zeCommandListAppendWaitOnEvents", 24, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("numEvents", 8, Unsigned(4), Value), f("phEvents", 16, ze_event_handle_t, In(Sibling(1)))]),
    l("zeCommandListAppendEventReset", 16, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hEvent", 8, ze_event_handle_t, Value)]),
    l("zeCommandListAppendQueryKernelTimestamps", 64, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("numEvents", 8, Unsigned(4), Value), f("phEvents", 16, ze_event_handle_t, In(Sibling(1))), f("dstptr", 24, Address, Value), f("pOffsets", 32, Unsigned(8), In(Sibling(1))), f("hSignalEvent", 40, ze_event_handle_t, Value), f("numWaitEvents", 48, Unsigned(4), Value), f("phWaitEvents", 56, ze_event_handle_t, In(Sibling(6)))]),
    l("zeCommandListAppendLaunchKernel", 48, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hKernel", 8, ze_kernel_handle_t, Value), f("pLaunchFuncArgs", 16, ze_group_count_t, In(Fixed(1))), f("hSignalEvent", 24, ze_event_handle_t, Value), f("numWaitEvents", 32, Unsigned(4), Value), f("phWaitEvents", 40, ze_event_handle_t, In(Sibling(4)))]),
    l("zeCommandListAppendLaunchCooperativeKernel", 48, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hKernel", 8, ze_kernel_handle_t, Value), f("pLaunchFuncArgs", 16, ze_group_count_t, In(Fixed(1))), f("hSignalEvent", 24, ze_event_handle_t, Value), f("numWaitEvents", 32, Unsigned(4), Value), f("phWaitEvents", 40, ze_event_handle_t, In(Sibling(4)))]),
    l("zeCommandListAppendLaunchKernelIndirect", 48, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hKernel", 8, ze_kernel_handle_t, Value), f("pLaunchArgumentsBuffer", 16, Address, Value), f("hSignalEvent", 24, ze_event_handle_t, Value), f("numWaitEvents", 32, Unsigned(4), Value), f("phWaitEvents", 40, ze_event_handle_t, In(Sibling(4)))]),
    l("zeCommandListAppendLaunchMultipleKernelsIndirect", 64, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("numKernels", 8, Unsigned(4), Value), f("phKernels", 16, ze_kernel_handle_t, In(Sibling(1))), f("pCountBuffer", 24, Address, Value), f("pLaunchArgumentsBuffer", 32, Address, Value), f("hSignalEvent", 40, ze_event_handle_t, Value), f("numWaitEvents", 48, Unsigned(4), Value), f("phWaitEvents", 56, ze_event_handle_t, In(Sibling(6)))]),
    l("zeCommandListAppendImageCopyToMemoryExt", 64, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("dstptr", 8, Address, Value), f("hSrcImage", 16, ze_image_handle_t, Value), f("pSrcRegion", 24, ze_image_region_t, In(Fixed(1))), f("destRowPitch", 32, Unsigned(4), Value), f("destSlicePitch", 36, Unsigned(4), Value), f("hSignalEvent", 40, ze_event_handle_t, Value), f("numWaitEvents", 48, Unsigned(4), Value), f("phWaitEvents", 56, ze_event_handle_t, In(Sibling(7)))]),
    l("zeCommandListAppendImageCopyFromMemoryExt", 64, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hDstImage", 8, ze_image_handle_t, Value), f("srcptr", 16, Address, Value), f("pDstRegion", 24, ze_image_region_t, In(Fixed(1))), f("srcRowPitch", 32, Unsigned(4), Value), f("srcSlicePitch", 36, Unsigned(4), Value), f("hSignalEvent", 40, ze_event_handle_t, Value), f("numWaitEvents", 48, Unsigned(4), Value), f("phWaitEvents", 56, ze_event_handle_t, In(Sibling(7)))]),
    l("zeCommandListHostSynchronize", 16, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("timeout", 8, Unsigned(8), Value)]),
    l("zeCommandListGetDeviceHandle", 16, Signed(4), false, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("phDevice", 8, ze_device_handle_t, Out(Fixed(1)))]),
    l("zeCommandListGetContextHandle", 16, Signed(4), false, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("phContext", 8, ze_context_handle_t, Out(Fixed(1)))]),
    l("zeCommandListGetOrdinal", 16, Signed(4), false, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("pOrdinal", 8, Unsigned(4), Out(Fixed(1)))]),
    l("zeCommandListImmediateGetIndex", 16, Signed(4), false, &[f("hCommandListImmediate", 0, ze_command_list_handle_t, Value), f("pIndex", 8, Unsigned(4), Out(Fixed(1)))]),
    l("zeCommandListIsImmediate", 16, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("pIsImmediate", 8, Unsigned(1), Out(Fixed(1)))]),
    l("zeCommandListAppendSignalExternalSemaphoreExt", 56, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("numSemaphores", 8, Unsigned(4), Value), f("phSemaphores", 16, ze_external_semaphore_ext_handle_t, In(Sibling(1))), f("signalParams", 24, ze_external_semaphore_signal_params_ext_t, In(Sibling(1))), f("hSignalEvent", 32, ze_event_handle_t, Value), f("numWaitEvents", 40, Unsigned(4), Value), f("phWaitEvents", 48, ze_event_handle_t, In(Sibling(5)))]),
    l("zeCommandListAppendWaitExternalSemaphoreExt", 56, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("numSemaphores", 8, Unsigned(4), Value), f("phSemaphores", 16, ze_external_semaphore_ext_handle_t, In(Sibling(1))), f("waitParams", 24, ze_external_semaphore_wait_params_ext_t, In(Sibling(1))), f("hSignalEvent", 32, ze_event_handle_t, Value), f("numWaitEvents", 40, Unsigned(4), Value), f("phWaitEvents", 48, ze_event_handle_t, In(Sibling(5)))]),
    l("zeCommandListAppendLaunchKernelWithParameters", 56, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hKernel", 8, ze_kernel_handle_t, Value), f("pGroupCounts", 16, ze_group_count_t, In(Fixed(1))), f("pNext", 24, Chain, Value), f("hSignalEvent", 32, ze_event_handle_t, Value), f("numWaitEvents", 40, Unsigned(4), Value), f("phWaitEvents", 48, ze_event_handle_t, In(Sibling(5)))]),
    l("zeCommandListAppendLaunchKernelWithArguments", 80, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hKernel", 8, ze_kernel_handle_t, Value), f("groupCounts", 16, ze_group_count_t, Value), f("groupSizes", 28, ze_group_size_t, Value), f("pArguments", 40, Address, Value), f("pNext", 48, Chain, Value), f("hSignalEvent", 56, ze_event_handle_t, Value), f("numWaitEvents", 64, Unsigned(4), Value), f("phWaitEvents", 72, ze_event_handle_t, In(Sibling(7)))]),
    l("zeCommandListAppendMemoryCopyWithParameters", 64, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("dstptr", 8, Address, Value), f("srcptr", 16, Address, Value), f("size", 24, Unsigned(8), Value), f("pNext", 32, Chain, Value), f("hSignalEvent", 40, ze_event_handle_t, Value), f("numWaitEvents", 48, Unsigned(4), Value), f("phWaitEvents", 56, ze_event_handle_t, In(Sibling(6)))]),
    l("zeCommandListAppendMemoryFillWithParameters", 72, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("ptr", 8, Address, Value), f("pattern", 16, Byte, In(Sibling(3))), f("pattern_size", 24, Unsigned(8), Value), f("size", 32, Unsigned(8), Value), f("pNext", 40, Chain, Value), f("hSignalEvent", 48, ze_event_handle_t, Value), f("numWaitEvents", 56, Unsigned(4), Value), f("phWaitEvents", 64, ze_event_handle_t, In(Sibling(7)))]),
    l("zeCommandListImmediateAppendCommandListsWithParameters", 56, Signed(4), true, &[f("hCommandListImmediate", 0, ze_command_list_handle_t, Value), f("numCommandLists", 8, Unsigned(4), Value), f("phCommandLists", 16, ze_command_list_handle_t, In(Sibling(1))), f("pNext", 24, Chain, Value), f("hSignalEvent", 32, ze_event_handle_t, Value), f("numWaitEvents", 40, Unsigned(4), Value), f("phWaitEvents", 48, ze_event_handle_t, In(Sibling(5)))]),
    l("zeCommandListGetFlags", 16, Signed(4), false, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("pFlags", 8, ze_command_list_flags_t, Out(Fixed(1)))]),
    l("zeCommandListImmediateGetFlags", 16, Signed(4), false, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("pFlags", 8, ze_command_queue_flags_t, Out(Fixed(1)))]),
    l("zeCommandListImmediateGetMode", 16, Signed(4), false, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("pMode", 8, ze_command_queue_mode_t, Out(Fixed(1)))]),
    l("zeCommandListImmediateGetPriority", 16, Signed(4), false, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("pPriority", 8, ze_command_queue_priority_t, Out(Fixed(1)))]),
    l("zeCommandListBeginGraphCaptureExt", 16, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("pNext", 8, Chain, Value)]),
    l("zeCommandListBeginCaptureIntoGraphExt", 24, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hGraph", 8, ze_graph_handle_t, Value), f("pNext", 16, Chain, Value)]),
    l("zeCommandListIsGraphCaptureEnabledExt", 8, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value)]),
    l("zeCommandListEndGraphCaptureExt", 24, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("pNext", 8, Chain, Value), f("phGraph", 16, ze_graph_handle_t, Out(Fixed(1)))]),
    l("zeCommandListGetGraphExt", 16, Signed(4), false, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("phGraph", 8, ze_graph_handle_t, Out(Fixed(1)))]),
    l("zeCommandListAppendGraphExt", 48, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hGraph", 8, ze_executable_graph_handle_t, Value), f("pNext", 16, Chain, Value), f("hSignalEvent", 24, ze_event_handle_t, Value), f("numWaitEvents", 32, Unsigned(4), Value), f("phWaitEvents", 40, ze_event_handle_t, In(Sibling(4)))]),
    l("zeCommandListAppendHostFunction", 56, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("pfnHostFunction", 8, Address, Value), f("pUserData", 16, Address, Value), f("pNext", 24, Chain, Value), f("hSignalEvent", 32, ze_event_handle_t, Value), f("numWaitEvents", 40, Unsigned(4), Value), f("phWaitEvents", 48, ze_event_handle_t, In(Sibling(5)))]),
    l("zeCommandListCreateCloneExp", 16, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("phClonedCommandList", 8, ze_command_list_handle_t, Out(Fixed(1)))]),
    l("zeCommandListImmediateAppendCommandListsExp", 48, Signed(4), true, &[f("hCommandListImmediate", 0, ze_command_list_handle_t, Value), f("numCommandLists", 8, Unsigned(4), Value), f("phCommandLists", 16, ze_command_list_handle_t, In(Sibling(1))), f("hSignalEvent", 24, ze_event_handle_t, Value), f("numWaitEvents", 32, Unsigned(4), Value), f("phWaitEvents", 40, ze_event_handle_t, In(Sibling(4)))]),
    l("zeCommandListGetNextCommandIdExp", 24, Signed(4), false, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("desc", 8, ze_mutable_command_id_exp_desc_t, In(Fixed(1))), f("pCommandId", 16, Unsigned(8), Out(Fixed(1)))]),
    l("zeCommandListUpdateMutableCommandsExp", 16, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("desc", 8, ze_mutable_commands_exp_desc_t, In(Fixed(1)))]),
    l("zeCommandListUpdateMutableCommandSignalEventExp", 24, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("commandId", 8, Unsigned(8), Value), f("hSignalEvent", 16, ze_event_handle_t, Value)]),
    l("zeCommandListUpdateMutableCommandWaitEventsExp", 32, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("commandId", 8, Unsigned(8), Value), f("numWaitEvents", 16, Unsigned(4), Value), f("phWaitEvents", 24, ze_event_handle_t, In(Sibling(2)))]),
    l("zeCommandListGetNextCommandIdWithKernelsExp", 40, Signed(4), false, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("desc", 8, ze_mutable_command_id_exp_desc_t, Out(Fixed(1))), f("numKernels", 16, Unsigned(4), Value), f("phKernels", 24, ze_kernel_handle_t, In(Sibling(2))), f("pCommandId", 32, Unsigned(8), Out(Fixed(1)))]),
    l("zeCommandListUpdateMutableCommandKernelsExp", 32, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("numKernels", 8, Unsigned(4), Value), f("pCommandId", 16, Unsigned(8), Out(Fixed(1))), f("phKernels", 24, ze_kernel_handle_t, In(Sibling(1)))]),
    l("zeCommandListIsMutableExp", 16, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("pIsMutable", 8, Unsigned(1), Out(Fixed(1)))]),
    l("zeImageGetProperties", 24, Signed(4), false, &[f("hDevice", 0, ze_device_handle_t, Value), f("desc", 8, ze_image_desc_t, In(Fixed(1))), f("pImageProperties", 16, ze_image_properties_t, Out(Fixed(1)))]),
    l("zeImageCreate", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("desc", 16, ze_image_desc_t, In(Fixed(1))), f("phImage", 24, ze_image_handle_t, Out(Fixed(1)))]),
    l("zeImageDestroy", 8, Signed(4), true, &[f("hImage", 0, ze_image_handle_t, Value)]),
    l("zeImageGetAllocPropertiesExt", 24, Signed(4), false, &[f("hContext", 0, ze_context_handle_t, Value), f("hImage", 8, ze_image_handle_t, Value), f("pImageAllocProperties", 16, ze_image_allocation_ext_properties_t, Out(Fixed(1)))]),
    l("zeImageViewCreateExt", 40, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("desc", 16, ze_image_desc_t, In(Fixed(1))), f("hImage", 24, ze_image_handle_t, Value), f("phImageView", 32, ze_image_handle_t, Out(Fixed(1)))]),
    l("zeImageGetMemoryPropertiesExp", 16, Signed(4), false, &[f("hImage", 0, ze_image_handle_t, Value), f("pMemoryProperties", 8, ze_image_memory_properties_exp_t, Out(Fixed(1)))]),
    l("zeImageViewCreateExp", 40, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("desc", 16, ze_image_desc_t, In(Fixed(1))), f("hImage", 24, ze_image_handle_t, Value), f("phImageView", 32, ze_image_handle_t, Out(Fixed(1)))]),
    l("zeImageGetDeviceOffsetExp", 16, Signed(4), false, &[f("hImage", 0, ze_image_handle_t, Value), f("pDeviceOffset", 8, Unsigned(8), Out(Fixed(1)))]),
    l("zeMemAllocShared", 56, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("device_desc", 8, ze_device_mem_alloc_desc_t, In(Fixed(1))), f("host_desc", 16, ze_host_mem_alloc_desc_t, In(Fixed(1))), f("size", 24, Unsigned(8), Value), f("alignment", 32, Unsigned(8), Value), f("hDevice", 40, ze_device_handle_t, Value), f("pptr", 48, Address, Out(Fixed(1)))]),
    l("zeMemAllocDevice", 48, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("device_desc", 8, ze_device_mem_alloc_desc_t, In(Fixed(1))), f("size", 16, Unsigned(8), Value), f("alignment", 24, Unsigned(8), Value), f("hDevice", 32, ze_device_handle_t, Value), f("pptr", 40, Address, Out(Fixed(1)))]),
    l("zeMemAllocHost", 40, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("host_desc", 8, ze_host_mem_alloc_desc_t, In(Fixed(1))), f("size", 16, Unsigned(8), Value), f("alignment", 24, Unsigned(8), Value), f("pptr", 32, Address, Out(Fixed(1)))]),
    l("zeMemFree", 16, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("ptr", 8, Address, Value)]),
    l("zeMemGetAllocProperties", 32, Signed(4), false, &[f("hContext", 0, ze_context_handle_t, Value), f("ptr", 8, Address, Value), f("pMemAllocProperties", 16, ze_memory_allocation_properties_t, Out(Fixed(1))), f("phDevice", 24, ze_device_handle_t, Out(Fixed(1)))]),
    l("zeMemGetAddressRange", 32, Signed(4), false, &[f("hContext", 0, ze_context_handle_t, Value), f("ptr", 8, Address, Value), f("pBase", 16, Address, Out(Fixed(1))), f("pSize", 24, Unsigned(8), InOut(Fixed(1)))]),
    l("zeMemGetIpcHandle", 24, Signed(4), false, &[f("hContext", 0, ze_context_handle_t, Value), f("ptr", 8, Address, Value), f("pIpcHandle", 16, ze_ipc_mem_handle_t, Out(Fixed(1)))]),
    l("zeMemOpenIpcHandle", 96, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("handle", 16, ze_ipc_mem_handle_t, Value), f("flags", 80, ze_ipc_memory_flags_t, Value), f("pptr", 88, Address, Out(Fixed(1)))]),
    l("zeMemCloseIpcHandle", 16, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("ptr", 8, Address, Value)]),
    l("zeMemFreeExt", 24, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("pMemFreeDesc", 8, ze_memory_free_ext_desc_t, In(Fixed(1))), f("ptr", 16, Address, Value)]),
    l("zeMemPutIpcHandle", 72, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("handle", 8, ze_ipc_mem_handle_t, Value)]),
    l("zeMemGetPitchFor2dImage", 48, Signed(4), false, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("imageWidth", 16, Unsigned(8), Value), f("imageHeight", 24, Unsigned(8), Value), f("elementSizeInBytes", 32, Unsigned(4), Value), f("rowPitch", 40, Unsigned(8), Out(Fixed(1)))]),
    l("zeMemGetIpcHandleWithProperties", 32, Signed(4), false, &[f("hContext", 0, ze_context_handle_t, Value), f("ptr", 8, Address, Value), f("pNext", 16, Chain, Value), f("pIpcHandle", 24, ze_ipc_mem_handle_t, Out(Fixed(1)))]),
    l("zeMemGetIpcHandleFromFileDescriptorExp", 24, Signed(4), false, &[f("hContext", 0, ze_context_handle_t, Value), f("handle", 8, Unsigned(8), Value), f("pIpcHandle", 16, ze_ipc_mem_handle_t, Out(Fixed(1)))]),
    l("zeMemGetFileDescriptorFromIpcHandleExp", 80, Signed(4), false, &[f("hContext", 0, ze_context_handle_t, Value), f("ipcHandle", 8, ze_ipc_mem_handle_t, Value), f("pHandle", 72, Unsigned(8), Out(Fixed(1)))]),
    l("zeMemSetAtomicAccessAttributeExp", 40, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("ptr", 16, Address, Value), f("size", 24, Unsigned(8), Value), f("attr", 32, ze_memory_atomic_attr_exp_flags_t, Value)]),
    l("zeMemGetAtomicAccessAttributeExp", 40, Signed(4), false, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("ptr", 16, Address, Value), f("size", 24, Unsigned(8), Value), f("pAttr", 32, ze_memory_atomic_attr_exp_flags_t, Out(Fixed(1)))]),
    l("zeFenceCreate", 24, Signed(4), true, &[f("hCommandQueue", 0, ze_command_queue_handle_t, Value), f("desc", 8, ze_fence_desc_t, In(Fixed(1))), f("phFence", 16, ze_fence_handle_t, Out(Fixed(1)))]),
    l("zeFenceDestroy", 8, Signed(4), true, &[f("hFence", 0, ze_fence_handle_t, Value)]),
    l("zeFenceHostSynchronize", 16, Signed(4), true, &[f("hFence", 0, ze_fence_handle_t, Value), f("timeout", 8, Unsigned(8), Value)]),
    l("zeFenceQueryStatus", 8, Signed(4), true, &[f("hFence", 0, ze_fence_handle_t, Value)]),
    l("zeFenceReset", 8, Signed(4), true, &[f("hFence", 0, ze_fence_handle_t, Value)]),
    l("zeEventPoolCreate", 40, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("desc", 8, ze_event_pool_desc_t, In(Fixed(1))), f("numDevices", 16, Unsigned(4), Value), f("phDevices", 24, ze_device_handle_t, In(Sibling(2))), f("phEventPool", 32, ze_event_pool_handle_t, Out(Fixed(1)))]),
    l("zeEventPoolDestroy", 8, Signed(4), true, &[f("hEventPool", 0, ze_event_pool_handle_t, Value)]),
    l("zeEventPoolGetIpcHandle", 16, Signed(4), false, &[f("hEventPool", 0, ze_event_pool_handle_t, Value), f("phIpc", 8, ze_ipc_event_pool_handle_t, Out(Fixed(1)))]),
    l("zeEventPoolOpenIpcHandle", 80, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hIpc", 8, ze_ipc_event_pool_handle_t, Value), f("phEventPool", 72, ze_event_pool_handle_t, Out(Fixed(1)))]),
    l("zeEventPoolCloseIpcHandle", 8, Signed(4), true, &[f("hEventPool", 0, ze_event_pool_handle_t, Value)]),
    l("zeEventPoolPutIpcHandle", 72, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hIpc", 8, ze_ipc_event_pool_handle_t, Value)]),
    l("zeEventPoolGetContextHandle", 16, Signed(4), false, &[f("hEventPool", 0, ze_event_pool_handle_t, Value), f("phContext", 8, ze_context_handle_t, Out(Fixed(1)))]),
    l("zeEventPoolGetFlags", 16, Signed(4), false, &[f("hEventPool", 0, ze_event_pool_handle_t, Value), f("pFlags", 8, ze_event_pool_flags_t, Out(Fixed(1)))]),
    l("zeEventCreate", 24, Signed(4), true, &[f("hEventPool", 0, ze_event_pool_handle_t, Value), f("desc", 8, ze_event_desc_t, In(Fixed(1))), f("phEvent", 16, ze_event_handle_t, Out(Fixed(1)))]),
    l("zeEventDestroy", 8, Signed(4), true, &[f("hEvent", 0, ze_event_handle_t, Value)]),
    l("zeEventHostSignal", 8, Signed(4), true, &[f("hEvent", 0, ze_event_handle_t, Value)]),
    l("zeEventHostSynchronize", 16, Signed(4), true, &[f("hEvent", 0, ze_event_handle_t, Value), f("timeout", 8, Unsigned(8), Value)]),
    l("zeEventQueryStatus", 8, Signed(4), true, &[f("hEvent", 0, ze_event_handle_t, Value)]),
    l("zeEventHostReset", 8, Signed(4), true, &[f("hEvent", 0, ze_event_handle_t, Value)]),
    l("zeEventQueryKernelTimestamp", 16, Signed(4), true, &[f("hEvent", 0, ze_event_handle_t, Value), f("dstptr", 8, ze_kernel_timestamp_result_t, Out(Fixed(1)))]),
    l("zeEventQueryKernelTimestampsExt", 32, Signed(4), true, &[f("hEvent", 0, ze_event_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("pCount", 16, Unsigned(4), InOut(Fixed(1))), f("pResults", 24, ze_event_query_kernel_timestamps_results_ext_properties_t, Out(Pointee(2)))]),
    l("zeEventGetEventPool", 16, Signed(4), false, &[f("hEvent", 0, ze_event_handle_t, Value), f("phEventPool", 8, ze_event_pool_handle_t, Out(Fixed(1)))]),
    l("zeEventGetSignalScope", 16, Signed(4), false, &[f("hEvent", 0, ze_event_handle_t, Value), f("pSignalScope", 8, ze_event_scope_flags_t, Out(Fixed(1)))]),
    l("zeEventGetWaitScope", 16, Signed(4), false, &[f("hEvent", 0, ze_event_handle_t, Value), f("pWaitScope", 8, ze_event_scope_flags_t, Out(Fixed(1)))]),
    l("zeEventCounterBasedCreate", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("desc", 16, ze_event_counter_based_desc_t, In(Fixed(1))), f("phEvent", 24, ze_event_handle_t, Out(Fixed(1)))]),
    l("zeEventCounterBasedGetIpcHandle", 16, Signed(4), false, &[f("hEvent", 0, ze_event_handle_t, Value), f("phIpc", 8, ze_ipc_event_counter_based_handle_t, Out(Fixed(1)))]),
    l("zeEventCounterBasedOpenIpcHandle", 80, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hIpc", 8, ze_ipc_event_counter_based_handle_t, Value), f("phEvent", 72, ze_event_handle_t, Out(Fixed(1)))]),
    l("zeEventCounterBasedCloseIpcHandle", 8, Signed(4), true, &[f("hEvent", 0, ze_event_handle_t, Value)]),
    l("zeEventCounterBasedGetDeviceAddress", 24, Signed(4), false, &[f("hEvent", 0, ze_event_handle_t, Value), f("completionValue", 8, Unsigned(8), InOut(Fixed(1))), f("deviceAddress", 16, Unsigned(8), InOut(Fixed(1)))]),
    l("zeEventGetCounterBasedFlags", 16, Signed(4), false, &[f("hEvent", 0, ze_event_handle_t, Value), f("pFlags", 8, ze_event_counter_based_flags_t, Out(Fixed(1)))]),
    l("zeEventQueryTimestampsExp", 32, Signed(4), true, &[f("hEvent", 0, ze_event_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("pCount", 16, Unsigned(4), InOut(Fixed(1))), f("pTimestamps", 24, ze_kernel_timestamp_result_t, Out(Pointee(2)))]),
    l("zeModuleCreate", 40, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("desc", 16, ze_module_desc_t, In(Fixed(1))), f("phModule", 24, ze_module_handle_t, Out(Fixed(1))), f("phBuildLog", 32, ze_module_build_log_handle_t, Out(Fixed(1)))]),
    l("zeModuleDestroy", 8, Signed(4), true, &[f("hModule", 0, ze_module_handle_t, Value)]),
    l("zeModuleDynamicLink", 24, Signed(4), true, &[f("numModules", 0, Unsigned(4), Value), f("phModules", 8, ze_module_handle_t, In(Sibling(0))), f("phLinkLog", 16, ze_module_build_log_handle_t, Out(Fixed(1)))]),
    l("zeModuleGetNativeBinary", 24, Signed(4), false, &[f("hModule", 0, ze_module_handle_t, Value), f("pSize", 8, Unsigned(8), InOut(Fixed(1))), f("pModuleNativeBinary", 16, Address, Value)]),
    l("zeModuleGetGlobalPointer", 32, Signed(4), false, &[f("hModule", 0, ze_module_handle_t, Value), f("pGlobalName", 8, Text, Value), f("pSize", 16, Unsigned(8), InOut(Fixed(1))), f("pptr", 24, Address, Out(Fixed(1)))]),
    l("zeModuleGetKernelNames", 24, Signed(4), false, &[f("hModule", 0, ze_module_handle_t, Value), f("pCount", 8, Unsigned(4), InOut(Fixed(1))), f("pNames", 16, Text, Out(Pointee(1)))]),
    l("zeModuleGetProperties", 16, Signed(4), false, &[f("hModule", 0, ze_module_handle_t, Value), f("pModuleProperties", 8, ze_module_properties_t, Out(Fixed(1)))]),
    l("zeModuleGetFunctionPointer", 24, Signed(4), false, &[f("hModule", 0, ze_module_handle_t, Value), f("pFunctionName", 8, Text, Value), f("pfnFunction", 16, Address, Out(Fixed(1)))]),
    l("zeModuleInspectLinkageExt", 32, Signed(4), true, &[f("pInspectDesc", 0, ze_linkage_inspection_ext_desc_t, In(Fixed(1))), f("numModules", 8, Unsigned(4), Value), f("phModules", 16, ze_module_handle_t, In(Sibling(1))), f("phLog", 24, ze_module_build_log_handle_t, Out(Fixed(1)))]),
    l("zeModuleBuildLogDestroy", 8, Signed(4), true, &[f("hModuleBuildLog", 0, ze_module_build_log_handle_t, Value)]),
    l("zeModuleBuildLogGetString", 24, Signed(4), false, &[f("hModuleBuildLog", 0, ze_module_build_log_handle_t, Value), f("pSize", 8, Unsigned(8), InOut(Fixed(1))), f("pBuildLog", 16, Char, Out(Pointee(1)))]),
    l("zeKernelCreate", 24, Signed(4), true, &[f("hModule", 0, ze_module_handle_t, Value), f("desc", 8, ze_kernel_desc_t, In(Fixed(1))), f("phKernel", 16, ze_kernel_handle_t, Out(Fixed(1)))]),
    l("zeKernelDestroy", 8, Signed(4), true, &[f("hKernel", 0, ze_kernel_handle_t, Value)]),
    l("zeKernelSetCacheConfig", 16, Signed(4), true, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("flags", 8, ze_cache_config_flags_t, Value)]),
    l("zeKernelSetGroupSize", 24, Signed(4), true, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("groupSizeX", 8, Unsigned(4), Value), f("groupSizeY", 12, Unsigned(4), Value), f("groupSizeZ", 16, Unsigned(4), Value)]),
    l("zeKernelSuggestGroupSize", 48, Signed(4), true, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("globalSizeX", 8, Unsigned(4), Value), f("globalSizeY", 12, Unsigned(4), Value), f("globalSizeZ", 16, Unsigned(4), Value), f("groupSizeX", 24, Unsigned(4), Out(Fixed(1))), f("groupSizeY", 32, Unsigned(4), Out(Fixed(1))), f("groupSizeZ", 40, Unsigned(4), Out(Fixed(1)))]),
    l("zeKernelSuggestMaxCooperativeGroupCount", 16, Signed(4), true, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("totalGroupCount", 8, Unsigned(4), Out(Fixed(1)))]),
    l("zeKernelSetArgumentValue", 32, Signed(4), true, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("argIndex", 8, Unsigned(4), Value), f("argSize", 16, Unsigned(8), Value), f("pArgValue", 24, Byte, In(Sibling(2)))]),
    l("zeKernelSetIndirectAccess", 16, Signed(4), true, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("flags", 8, ze_kernel_indirect_access_flags_t, Value)]),
    l("zeKernelGetIndirectAccess", 16, Signed(4), false, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("pFlags", 8, ze_kernel_indirect_access_flags_t, Out(Fixed(1)))]),
    l("zeKernelGetSourceAttributes", 24, Signed(4), false, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("pSize", 8, Unsigned(4), InOut(Fixed(1))), f("pString", 16, Address, Value)]),
    l("zeKernelGetProperties", 16, Signed(4), false, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("pKernelProperties", 8, ze_kernel_properties_t, Out(Fixed(1)))]),
    l("zeKernelGetName", 24, Signed(4), false, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("pSize", 8, Unsigned(8), InOut(Fixed(1))), f("pName", 16, Char, Out(Pointee(1)))]),
    l("zeKernelSetGlobalOffsetExp", 24, Signed(4), true, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("offsetX", 8, Unsigned(4), Value), f("offsetY", 12, Unsigned(4), Value), f("offsetZ", 16, Unsigned(4), Value)]),
    l("zeKernelSchedulingHintExp", 16, Signed(4), true, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("pHint", 8, ze_scheduling_hint_exp_desc_t, In(Fixed(1)))]),
    l("zeKernelGetBinaryExp", 24, Signed(4), false, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("pSize", 8, Unsigned(8), InOut(Fixed(1))), f("pKernelBinary", 16, Address, Value)]),
    l("zeKernelGetAllocationPropertiesExp", 24, Signed(4), false, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("pCount", 8, Unsigned(4), InOut(Fixed(1))), f("pAllocationProperties", 16, ze_kernel_allocation_exp_properties_t, Out(Pointee(1)))]),
    l("zeSamplerCreate", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("desc", 16, ze_sampler_desc_t, In(Fixed(1))), f("phSampler", 24, ze_sampler_handle_t, Out(Fixed(1)))]),
    l("zeSamplerDestroy", 8, Signed(4), true, &[f("hSampler", 0, ze_sampler_handle_t, Value)]),
    l("zePhysicalMemCreate", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("desc", 16, ze_physical_mem_desc_t, In(Fixed(1))), f("phPhysicalMemory", 24, ze_physical_mem_handle_t, Out(Fixed(1)))]),
    l("zePhysicalMemDestroy", 16, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hPhysicalMemory", 8, ze_physical_mem_handle_t, Value)]),
    l("zePhysicalMemGetProperties", 24, Signed(4), false, &[f("hContext", 0, ze_context_handle_t, Value), f("hPhysicalMem", 8, ze_physical_mem_handle_t, Value), f("pMemProperties", 16, ze_physical_mem_properties_t, Out(Fixed(1)))]),
    l("zeVirtualMemReserve", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("pStart", 8, Address, Value), f("size", 16, Unsigned(8), Value), f("pptr", 24, Address, Out(Fixed(1)))]),
    l("zeVirtualMemFree", 24, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("ptr", 8, Address, Value), f("size", 16, Unsigned(8), Value)]),
    l("zeVirtualMemQueryPageSize", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("size", 16, Unsigned(8), Value), f("pagesize", 24, Unsigned(8), Out(Fixed(1)))]),
    l("zeVirtualMemMap", 48, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("ptr", 8, Address, Value), f("size", 16, Unsigned(8), Value), f("hPhysicalMemory", 24, ze_physical_mem_handle_t, Value), f("offset", 32, Unsigned(8), Value), f("access", 40, ze_memory_access_attribute_t, Value)]),
    l("zeVirtualMemUnmap", 24, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("ptr", 8, Address, Value), f("size", 16, Unsigned(8), Value)]),
    l("zeVirtualMemSetAccessAttribute", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("ptr", 8, Address, Value), f("size", 16, Unsigned(8), Value), f("access", 24, ze_memory_access_attribute_t, Value)]),
    l("zeVirtualMemGetAccessAttribute", 40, Signed(4), false, &[f("hContext", 0, ze_context_handle_t, Value), f("ptr", 8, Address, Value), f("size", 16, Unsigned(8), Value), f("access", 24, ze_memory_access_attribute_t, Out(Fixed(1))), f("outSize", 32, Unsigned(8), Out(Fixed(1)))]),
    l("zeFabricVertexGetExp", 24, Signed(4), false, &[f("hDriver", 0, ze_driver_handle_t, Value), f("pCount", 8, Unsigned(4), InOut(Fixed(1))), f("phVertices", 16, ze_fabric_vertex_handle_t, Out(Pointee(1)))]),
    l("zeFabricVertexGetSubVerticesExp", 24, Signed(4), false, &[f("hVertex", 0, ze_fabric_vertex_handle_t, Value), f("pCount", 8, Unsigned(4), InOut(Fixed(1))), f("phSubvertices", 16, ze_fabric_vertex_handle_t, Out(Pointee(1)))]),
    l("zeFabricVertexGetPropertiesExp", 16, Signed(4), false, &[f("hVertex", 0, ze_fabric_vertex_handle_t, Value), f("pVertexProperties", 8, ze_fabric_vertex_exp_properties_t, Out(Fixed(1)))]),
    l("zeFabricVertexGetDeviceExp", 16, Signed(4), false, &[f("hVertex", 0, ze_fabric_vertex_handle_t, Value), f("phDevice", 8, ze_device_handle_t, Out(Fixed(1)))]),
    l("zeFabricEdgeGetExp", 32, Signed(4), false, &[f("hVertexA", 0, ze_fabric_vertex_handle_t, Value), f("hVertexB", 8, ze_fabric_vertex_handle_t, Value), f("pCount", 16, Unsigned(4), InOut(Fixed(1))), f("phEdges", 24, ze_fabric_edge_handle_t, Out(Pointee(2)))]),
    l("zeFabricEdgeGetVerticesExp", 24, Signed(4), false, &[f("hEdge", 0, ze_fabric_edge_handle_t, Value), f("phVertexA", 8, ze_fabric_vertex_handle_t, Out(Fixed(1))), f("phVertexB", 16, ze_fabric_vertex_handle_t, Out(Fixed(1)))]),
    l("zeFabricEdgeGetPropertiesExp", 16, Signed(4), false, &[f("hEdge", 0, ze_fabric_edge_handle_t, Value), f("pEdgeProperties", 8, ze_fabric_edge_exp_properties_t, Out(Fixed(1)))]),
    l("zeGraphCreateExt", 24, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("pNext", 8, Chain, Value), f("phGraph", 16, ze_graph_handle_t, Out(Fixed(1)))]),
    l("zeGraphGetPrimaryCommandListExt", 16, Signed(4), false, &[f("hGraph", 0, ze_graph_handle_t, Value), f("phCommandList", 8, ze_command_list_handle_t, Out(Fixed(1)))]),
    l("zeGraphSetDestructionCallbackExt", 32, Signed(4), true, &[f("hGraph", 0, ze_graph_handle_t, Value), f("pfnCallback", 8, Address, Value), f("pUserData", 16, Address, Value), f("pNext", 24, Chain, Value)]),
    l("zeGraphInstantiateExt", 24, Signed(4), true, &[f("hGraph", 0, ze_graph_handle_t, Value), f("pNext", 8, Chain, Value), f("phExecutableGraph", 16, ze_executable_graph_handle_t, Out(Fixed(1)))]),
    l("zeGraphIsEmptyExt", 8, Signed(4), true, &[f("hGraph", 0, ze_graph_handle_t, Value)]),
    l("zeGraphDumpContentsExt", 24, Signed(4), true, &[f("hGraph", 0, ze_graph_handle_t, Value), f("filePath", 8, Text, Value), f("pNext", 16, Chain, Value)]),
    l("zeGraphDestroyExt", 8, Signed(4), true, &[f("hGraph", 0, ze_graph_handle_t, Value)]),
    l("zeExecutableGraphGetSourceGraphExt", 16, Signed(4), false, &[f("hGraph", 0, ze_executable_graph_handle_t, Value), f("phSourceGraph", 8, ze_graph_handle_t, Out(Fixed(1)))]),
    l("zeExecutableGraphDestroyExt", 8, Signed(4), true, &[f("hGraph", 0, ze_executable_graph_handle_t, Value)]),
    l("zeCommandListBeginGraphCaptureExp", 16, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("pNext", 8, Chain, Value)]),
    l("zeCommandListBeginCaptureIntoGraphExp", 24, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hGraph", 8, ze_graph_handle_t, Value), f("pNext", 16, Chain, Value)]),
    l("zeCommandListIsGraphCaptureEnabledExp", 8, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value)]),
    l("zeCommandListGetGraphExp", 16, Signed(4), false, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("phGraph", 8, ze_graph_handle_t, Out(Fixed(1)))]),
    l("zeCommandListAppendGraphExp", 48, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hGraph", 8, ze_executable_graph_handle_t, Value), f("pNext", 16, Chain, Value), f("hSignalEvent", 24, ze_event_handle_t, Value), f("numWaitEvents", 32, Unsigned(4), Value), f("phWaitEvents", 40, ze_event_handle_t, In(Sibling(4)))]),
    l("zeGraphSetDestructionCallbackExp", 32, Signed(4), true, &[f("hGraph", 0, ze_graph_handle_t, Value), f("pfnCallback", 8, Address, Value), f("pUserData", 16, Address, Value), f("pNext", 24, Chain, Value)]),
    l("zeGraphIsEmptyExp", 8, Signed(4), true, &[f("hGraph", 0, ze_graph_handle_t, Value)]),
    l("zeGraphDumpContentsExp", 24, Signed(4), true, &[f("hGraph", 0, ze_graph_handle_t, Value), f("filePath", 8, Text, Value), f("pNext", 16, Chain, Value)]),
    l("zeGraphDestroyExp", 8, Signed(4), true, &[f("hGraph", 0, ze_graph_handle_t, Value)]),
    l("zeExecutableGraphDestroyExp", 8, Signed(4), true, &[f("hGraph", 0, ze_executable_graph_handle_t, Value)]),
    l("zexCounterBasedEventCreate2", 32, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("desc", 16, ze_event_counter_based_desc_t, In(Fixed(1))), f("phEvent", 24, ze_event_handle_t, Out(Fixed(1)))]),
    l("zexDriverImportExternalPointer", 24, Signed(4), true, &[f("hDriver", 0, ze_driver_handle_t, Value), f("ptr", 8, Address, Value), f("size", 16, Unsigned(8), Value)]),
    l("zexDriverReleaseImportedPointer", 16, Signed(4), true, &[f("hDriver", 0, ze_driver_handle_t, Value), f("ptr", 8, Address, Value)]),
    l("zeIntelGetDriverVersionString", 24, Signed(4), false, &[f("hDriver", 0, ze_driver_handle_t, Value), f("pDriverVersion", 8, Char, Out(Pointee(2))), f("pVersionSize", 16, Unsigned(8), InOut(Fixed(1)))]),
    l("zeGraphCreateExp", 24, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("phGraph", 8, ze_graph_handle_t, Out(Fixed(1))), f("pNext", 16, Chain, Value)]),
    l("zeCommandListEndGraphCaptureExp", 24, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("phGraph", 8, ze_graph_handle_t, Out(Fixed(1))), f("pNext", 16, Chain, Value)]),
    l("zeCommandListInstantiateGraphExp", 24, Signed(4), true, &[f("hGraph", 0, ze_graph_handle_t, Value), f("phExecutableGraph", 8, ze_executable_graph_handle_t, Out(Fixed(1))), f("pNext", 16, Chain, Value)]),
    l("zeGraphPauseCaptureExt", 8, Signed(4), true, &[f("hGraph", 0, ze_graph_handle_t, Value)]),
    l("zeGraphResumeCaptureExt", 8, Signed(4), true, &[f("hGraph", 0, ze_graph_handle_t, Value)]),
    l("zexCounterBasedEventCreate", 56, Signed(4), true, &[f("hContext", 0, ze_context_handle_t, Value), f("hDevice", 8, ze_device_handle_t, Value), f("deviceAddress", 16, Address, Value), f("hostAddress", 24, Address, Value), f("completionValue", 32, Unsigned(8), Value), f("desc", 40, ze_event_desc_t, In(Fixed(1))), f("phEvent", 48, ze_event_handle_t, Out(Fixed(1)))]),
    l("zexCommandListAppendMemoryCopyWithParameters", 64, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("dstptr", 8, Address, Value), f("srcptr", 16, Address, Value), f("size", 24, Unsigned(8), Value), f("pNext", 32, Chain, Value), f("numWaitEvents", 40, Unsigned(4), Value), f("phWaitEvents", 48, ze_event_handle_t, In(Sibling(5))), f("hSignalEvent", 56, ze_event_handle_t, Value)]),
    l("zexCommandListAppendMemoryFillWithParameters", 72, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("ptr", 8, Address, Value), f("pattern", 16, Byte, In(Sibling(3))), f("pattern_size", 24, Unsigned(8), Value), f("size", 32, Unsigned(8), Value), f("pNext", 40, Chain, Value), f("hSignalEvent", 48, ze_event_handle_t, Value), f("numWaitEvents", 56, Unsigned(4), Value), f("phWaitEvents", 64, ze_event_handle_t, In(Sibling(7)))]),
    l("zexCommandListAppendWaitOnMemory", 40, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("desc", 8, Address, Value), f("ptr", 16, Address, Value), f("data", 24, Unsigned(4), Value), f("hSignalEvent", 32, ze_event_handle_t, Value)]),
    l("zexCommandListAppendWaitOnMemory64", 40, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("desc", 8, Address, Value), f("ptr", 16, Address, Value), f("data", 24, Unsigned(8), Value), f("hSignalEvent", 32, ze_event_handle_t, Value)]),
    l("zexCommandListAppendWriteToMemory", 32, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("desc", 8, Address, Value), f("ptr", 16, Address, Value), f("data", 24, Unsigned(8), Value)]),
    l("zexDriverGetHostPointerBaseAddress", 24, Signed(4), false, &[f("hDriver", 0, ze_driver_handle_t, Value), f("ptr", 8, Address, Value), f("baseAddress", 16, Address, Out(Fixed(1)))]),
    l("zexEventGetDeviceAddress", 24, Signed(4), false, &[f("hEvent", 0, ze_event_handle_t, Value), f("pValue", 8, Unsigned(8), Out(Fixed(1))), f("pAddress", 16, Unsigned(8), Out(Fixed(1)))]),
    l("zexKernelGetArgumentSize", 24, Signed(4), false, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("argIndex", 8, Unsigned(4), Value), f("pArgSize", 16, Unsigned(4), Out(Fixed(1)))]),
    l("zexKernelGetBaseAddress", 16, Signed(4), false, &[f("hKernel", 0, ze_kernel_handle_t, Value), f("baseAddress", 8, Unsigned(8), Out(Fixed(1)))]),
    l("zeDriverGetExtension", 16, Signed(4), false, &[f("hDriver", 0, ze_driver_handle_t, Value), f("pExtension", 8, Address, Value)]),
    l("zeAppendGraphInitialize", 40, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hGraph", 8, Address, Value), f("hSignalEvent", 16, ze_event_handle_t, Value), f("numWaitEvents", 24, Unsigned(4), Value), f("phWaitEvents", 32, ze_event_handle_t, In(Sibling(3)))]),
    l("zeAppendGraphExecute", 48, Signed(4), true, &[f("hCommandList", 0, ze_command_list_handle_t, Value), f("hGraph", 8, Address, Value), f("hProfilingQuery", 16, Address, Value), f("hSignalEvent", 24, ze_event_handle_t, Value), f("numWaitEvents", 32, Unsigned(4), Value), f("phWaitEvents", 40, ze_event_handle_t, In(Sibling(4)))]),
    l("ze_rtas_builder_ext_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("builderVersion", 16, ze_rtas_builder_ext_version_t, Value)]),
    l("ze_rtas_builder_build_op_ext_desc_t", 48, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("rtasFormat", 16, ze_rtas_format_ext_t, Value), f("buildQuality", 20, ze_rtas_builder_build_quality_hint_ext_t, Value), f("buildFlags", 24, ze_rtas_builder_build_op_ext_flags_t, Value), f("ppGeometries", 32, Address, Value), f("numGeometries", 40, Unsigned(4), Value)]),
    l("ze_rtas_builder_ext_properties_t", 48, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_rtas_builder_ext_flags_t, Value), f("rtasBufferSizeBytesExpected", 24, Unsigned(8), Value), f("rtasBufferSizeBytesMaxRequired", 32, Unsigned(8), Value), f("scratchBufferSizeBytes", 40, Unsigned(8), Value)]),
    l("ze_rtas_float3_ext_t", 12, Void, false, &[f("x", 0, Float(4), Value), f("y", 4, Float(4), Value), f("z", 8, Float(4), Value)]),
    l("ze_rtas_aabb_ext_t", 24, Void, false, &[f("lower", 0, ze_rtas_float3_ext_t, Value), f("upper", 12, ze_rtas_float3_ext_t, Value)]),
    l("ze_rtas_builder_exp_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("builderVersion", 16, ze_rtas_builder_exp_version_t, Value)]),
    l("ze_rtas_builder_build_op_exp_desc_t", 48, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("rtasFormat", 16, ze_rtas_format_exp_t, Value), f("buildQuality", 20, ze_rtas_builder_build_quality_hint_exp_t, Value), f("buildFlags", 24, ze_rtas_builder_build_op_exp_flags_t, Value), f("ppGeometries", 32, Address, Value), f("numGeometries", 40, Unsigned(4), Value)]),
    l("ze_rtas_builder_exp_properties_t", 48, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_rtas_builder_exp_flags_t, Value), f("rtasBufferSizeBytesExpected", 24, Unsigned(8), Value), f("rtasBufferSizeBytesMaxRequired", 32, Unsigned(8), Value), f("scratchBufferSizeBytes", 40, Unsigned(8), Value)]),
    l("ze_rtas_float3_exp_t", 12, Void, false, &[f("x", 0, Float(4), Value), f("y", 4, Float(4), Value), f("z", 8, Float(4), Value)]),
    l("ze_rtas_aabb_exp_t", 24, Void, false, &[f("lower", 0, ze_rtas_float3_exp_t, Value), f("upper", 12, ze_rtas_float3_exp_t, Value)]),
    l("ze_rtas_parallel_operation_ext_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_rtas_parallel_operation_ext_flags_t, Value), f("maxConcurrency", 20, Unsigned(4), Value)]),
    l("ze_rtas_parallel_operation_exp_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_rtas_parallel_operation_exp_flags_t, Value), f("maxConcurrency", 20, Unsigned(4), Value)]),
    l("ze_init_driver_type_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_init_driver_type_flags_t, Value)]),
    l("ze_driver_uuid_t", 16, Void, false, &[f("id", 0, Byte, Array(16))]),
    l("ze_driver_properties_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("uuid", 16, ze_driver_uuid_t, Value), f("driverVersion", 32, Unsigned(4), Value)]),
    l("ze_driver_ipc_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_ipc_property_flags_t, Value)]),
    l("ze_driver_extension_properties_t", 260, Void, false, &[f("name", 0, Char, Array(256)), f("version", 256, Unsigned(4), Value)]),
    l("ze_device_uuid_t", 16, Void, false, &[f("id", 0, Byte, Array(16))]),
    l("ze_device_properties_t", 368, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("type", 16, ze_device_type_t, Value), f("vendorId", 20, Unsigned(4), Value), f("deviceId", 24, Unsigned(4), Value), f("flags", 28, ze_device_property_flags_t, Value), f("subdeviceId", 32, Unsigned(4), Value), f("coreClockRate", 36, Unsigned(4), Value), f("maxMemAllocSize", 40, Unsigned(8), Value), f("maxHardwareContexts", 48, Unsigned(4), Value), f("maxCommandQueuePriority", 52, Unsigned(4), Value), f("numThreadsPerEU", 56, Unsigned(4), Value), f("physicalEUSimdWidth", 60, Unsigned(4), Value), f("numEUsPerSubslice", 64, Unsigned(4), Value), f("numSubslicesPerSlice", 68, Unsigned(4), Value), f("numSlices", 72, Unsigned(4), Value), f("timerResolution", 80, Unsigned(8), Value), f("timestampValidBits", 88, Unsigned(4), Value), f("kernelTimestampValidBits", 92, Unsigned(4), Value), f("uuid", 96, ze_device_uuid_t, Value), f("name", 112, Char, Array(256))]),
    l("ze_device_compute_properties_t", 88, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("maxTotalGroupSize", 16, Unsigned(4), Value), f("maxGroupSizeX", 20, Unsigned(4), Value), f("maxGroupSizeY", 24, Unsigned(4), Value), f("maxGroupSizeZ", 28, Unsigned(4), Value), f("maxGroupCountX", 32, Unsigned(4), Value), f("maxGroupCountY", 36, Unsigned(4), Value), f("maxGroupCountZ", 40, Unsigned(4), Value), f("maxSharedLocalMemory", 44, Unsigned(4), Value), f("numSubGroupSizes", 48, Unsigned(4), Value), f("subGroupSizes", 52, Unsigned(4), Array(8))]),
    l("ze_native_kernel_uuid_t", 16, Void, false, &[f("id", 0, Byte, Array(16))]),
    l("ze_device_module_properties_t", 64, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("spirvVersionSupported", 16, Unsigned(4), Value), f("flags", 20, ze_device_module_flags_t, Value), f("fp16flags", 24, ze_device_fp_flags_t, Value), f("fp32flags", 28, ze_device_fp_flags_t, Value), f("fp64flags", 32, ze_device_fp_flags_t, Value), f("maxArgumentsSize", 36, Unsigned(4), Value), f("printfBufferSize", 40, Unsigned(4), Value), f("nativeKernelSupported", 44, ze_native_kernel_uuid_t, Value)]),
    l("ze_command_queue_group_properties_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_command_queue_group_property_flags_t, Value), f("maxMemoryFillPatternSize", 24, Unsigned(8), Value), f("numQueues", 32, Unsigned(4), Value)]),
    l("ze_device_memory_properties_t", 296, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_device_memory_property_flags_t, Value), f("maxClockRate", 20, Unsigned(4), Value), f("maxBusWidth", 24, Unsigned(4), Value), f("totalSize", 32, Unsigned(8), Value), f("name", 40, Char, Array(256))]),
    l("ze_device_memory_access_properties_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("hostAllocCapabilities", 16, ze_memory_access_cap_flags_t, Value), f("deviceAllocCapabilities", 20, ze_memory_access_cap_flags_t, Value), f("sharedSingleDeviceAllocCapabilities", 24, ze_memory_access_cap_flags_t, Value), f("sharedCrossDeviceAllocCapabilities", 28, ze_memory_access_cap_flags_t, Value), f("sharedSystemAllocCapabilities", 32, ze_memory_access_cap_flags_t, Value)]),
    l("ze_device_cache_properties_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_device_cache_property_flags_t, Value), f("cacheSize", 24, Unsigned(8), Value)]),
    l("ze_device_image_properties_t", 56, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("maxImageDims1D", 16, Unsigned(4), Value), f("maxImageDims2D", 20, Unsigned(4), Value), f("maxImageDims3D", 24, Unsigned(4), Value), f("maxImageBufferSize", 32, Unsigned(8), Value), f("maxImageArraySlices", 40, Unsigned(4), Value), f("maxSamplers", 44, Unsigned(4), Value), f("maxReadImageArgs", 48, Unsigned(4), Value), f("maxWriteImageArgs", 52, Unsigned(4), Value)]),
    l("ze_device_external_memory_properties_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("memoryAllocationImportTypes", 16, ze_external_memory_type_flags_t, Value), f("memoryAllocationExportTypes", 20, ze_external_memory_type_flags_t, Value), f("imageImportTypes", 24, ze_external_memory_type_flags_t, Value), f("imageExportTypes", 28, ze_external_memory_type_flags_t, Value)]),
    l("ze_device_p2p_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_device_p2p_property_flags_t, Value)]),
    l("ze_pci_address_ext_t", 16, Void, false, &[f("domain", 0, Unsigned(4), Value), f("bus", 4, Unsigned(4), Value), f("device", 8, Unsigned(4), Value), f("function", 12, Unsigned(4), Value)]),
    l("ze_pci_speed_ext_t", 16, Void, false, &[f("genVersion", 0, Signed(4), Value), f("width", 4, Signed(4), Value), f("maxBandwidth", 8, Signed(8), Value)]),
    l("ze_pci_ext_properties_t", 48, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("address", 16, ze_pci_address_ext_t, Value), f("maxSpeed", 32, ze_pci_speed_ext_t, Value)]),
    l("ze_external_semaphore_ext_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_external_semaphore_ext_flags_t, Value)]),
    l("ze_device_vector_width_properties_ext_t", 80, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("vector_width_size", 16, Unsigned(4), Value), f("preferred_vector_width_char", 20, Unsigned(4), Value), f("preferred_vector_width_short", 24, Unsigned(4), Value), f("preferred_vector_width_int", 28, Unsigned(4), Value), f("preferred_vector_width_long", 32, Unsigned(4), Value), f("preferred_vector_width_float", 36, Unsigned(4), Value), f("preferred_vector_width_double", 40, Unsigned(4), Value), f("preferred_vector_width_half", 44, Unsigned(4), Value), f("native_vector_width_char", 48, Unsigned(4), Value), f("native_vector_width_short", 52, Unsigned(4), Value), f("native_vector_width_int", 56, Unsigned(4), Value), f("native_vector_width_long", 60, Unsigned(4), Value), f("native_vector_width_float", 64, Unsigned(4), Value), f("native_vector_width_double", 68, Unsigned(4), Value), f("native_vector_width_half", 72, Unsigned(4), Value)]),
    l("ze_validate_runtime_requirements_output_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("result", 16, ze_validate_runtime_requirements_result_t, Value)]),
    l("ze_context_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_context_flags_t, Value)]),
    l("ze_command_queue_desc_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("ordinal", 16, Unsigned(4), Value), f("index", 20, Unsigned(4), Value), f("flags", 24, ze_command_queue_flags_t, Value), f("mode", 28, ze_command_queue_mode_t, Value), f("priority", 32, ze_command_queue_priority_t, Value)]),
    l("ze_command_list_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("commandQueueGroupOrdinal", 16, Unsigned(4), Value), f("flags", 20, ze_command_list_flags_t, Value)]),
    l("ze_copy_region_t", 24, Void, false, &[f("originX", 0, Unsigned(4), Value), f("originY", 4, Unsigned(4), Value), f("originZ", 8, Unsigned(4), Value), f("width", 12, Unsigned(4), Value), f("height", 16, Unsigned(4), Value), f("depth", 20, Unsigned(4), Value)]),
    l("ze_image_region_t", 24, Void, false, &[f("originX", 0, Unsigned(4), Value), f("originY", 4, Unsigned(4), Value), f("originZ", 8, Unsigned(4), Value), f("width", 12, Unsigned(4), Value), f("height", 16, Unsigned(4), Value), f("depth", 20, Unsigned(4), Value)]),
    l("ze_group_count_t", 12, Void, false, &[f("groupCountX", 0, Unsigned(4), Value), f("groupCountY", 4, Unsigned(4), Value), f("groupCountZ", 8, Unsigned(4), Value)]),
    l("ze_external_semaphore_signal_params_ext_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("value", 16, Unsigned(8), Value)]),
    l("ze_external_semaphore_wait_params_ext_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("value", 16, Unsigned(8), Value)]),
    l("ze_group_size_t", 12, Void, false, &[f("groupSizeX", 0, Unsigned(4), Value), f("groupSizeY", 4, Unsigned(4), Value), f("groupSizeZ", 8, Unsigned(4), Value)]),
    l("ze_mutable_command_id_exp_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_mutable_command_exp_flags_t, Value)]),
    l("ze_mutable_commands_exp_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, Unsigned(4), Value)]),
    l("ze_image_format_t", 24, Void, false, &[f("layout", 0, ze_image_format_layout_t, Value), f("type", 4, ze_image_format_type_t, Value), f("x", 8, ze_image_format_swizzle_t, Value), f("y", 12, ze_image_format_swizzle_t, Value), f("z", 16, ze_image_format_swizzle_t, Value), f("w", 20, ze_image_format_swizzle_t, Value)]),
    l("ze_image_desc_t", 72, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_image_flags_t, Value), f("type", 20, ze_image_type_t, Value), f("format", 24, ze_image_format_t, Value), f("width", 48, Unsigned(8), Value), f("height", 56, Unsigned(4), Value), f("depth", 60, Unsigned(4), Value), f("arraylevels", 64, Unsigned(4), Value), f("miplevels", 68, Unsigned(4), Value)]),
    l("ze_image_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("samplerFilterFlags", 16, ze_image_sampler_filter_flags_t, Value)]),
    l("ze_image_allocation_ext_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("id", 16, Unsigned(8), Value)]),
    l("ze_image_memory_properties_exp_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("size", 16, Unsigned(8), Value), f("rowPitch", 24, Unsigned(8), Value), f("slicePitch", 32, Unsigned(8), Value)]),
    l("ze_device_mem_alloc_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_device_mem_alloc_flags_t, Value), f("ordinal", 20, Unsigned(4), Value)]),
    l("ze_host_mem_alloc_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_host_mem_alloc_flags_t, Value)]),
    l("ze_memory_allocation_properties_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("type", 16, ze_memory_type_t, Value), f("id", 24, Unsigned(8), Value), f("pageSize", 32, Unsigned(8), Value)]),
    l("ze_ipc_mem_handle_t", 64, Void, false, &[f("data", 0, Byte, Array(64))]),
    l("ze_memory_free_ext_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("freePolicy", 16, ze_driver_memory_free_policy_ext_flags_t, Value)]),
    l("ze_fence_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_fence_flags_t, Value)]),
    l("ze_event_pool_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_event_pool_flags_t, Value), f("count", 20, Unsigned(4), Value)]),
    l("ze_ipc_event_pool_handle_t", 64, Void, false, &[f("data", 0, Byte, Array(64))]),
    l("ze_event_desc_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("index", 16, Unsigned(4), Value), f("signal", 20, ze_event_scope_flags_t, Value), f("wait", 24, ze_event_scope_flags_t, Value)]),
    l("ze_kernel_timestamp_data_t", 16, Void, false, &[f("kernelStart", 0, Unsigned(8), Value), f("kernelEnd", 8, Unsigned(8), Value)]),
    l("ze_kernel_timestamp_result_t", 32, Void, false, &[f("global", 0, ze_kernel_timestamp_data_t, Value), f("context", 16, ze_kernel_timestamp_data_t, Value)]),
    l("ze_synchronized_timestamp_data_ext_t", 16, Void, false, &[f("kernelStart", 0, Unsigned(8), Value), f("kernelEnd", 8, Unsigned(8), Value)]),
    l("ze_synchronized_timestamp_result_ext_t", 32, Void, false, &[f("global", 0, ze_synchronized_timestamp_data_ext_t, Value), f("context", 16, ze_synchronized_timestamp_data_ext_t, Value)]),
    l("ze_event_query_kernel_timestamps_results_ext_properties_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("pKernelTimestampsBuffer", 16, ze_kernel_timestamp_result_t, In(Fixed(1))), f("pSynchronizedTimestampsBuffer", 24, ze_synchronized_timestamp_result_ext_t, In(Fixed(1)))]),
    l("ze_event_counter_based_desc_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_event_counter_based_flags_t, Value), f("signal", 20, ze_event_scope_flags_t, Value), f("wait", 24, ze_event_scope_flags_t, Value)]),
    l("ze_ipc_event_counter_based_handle_t", 64, Void, false, &[f("data", 0, Byte, Array(64))]),
    l("ze_module_constants_t", 24, Void, false, &[f("numConstants", 0, Unsigned(4), Value), f("pConstantIds", 8, Unsigned(4), In(Sibling(0))), f("pConstantValues", 16, Address, In(Sibling(0)))]),
    l("ze_module_desc_t", 56, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("format", 16, ze_module_format_t, Value), f("inputSize", 24, Unsigned(8), Value), f("pInputModule", 32, Address, Value), f("pBuildFlags", 40, Text, Value), f("pConstants", 48, ze_module_constants_t, In(Fixed(1)))]),
    l("ze_module_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_module_property_flags_t, Value)]),
    l("ze_linkage_inspection_ext_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_linkage_inspection_ext_flags_t, Value)]),
    l("ze_kernel_desc_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_kernel_flags_t, Value), f("pKernelName", 24, Text, Value)]),
    l("ze_kernel_uuid_t", 32, Void, false, &[f("kid", 0, Byte, Array(16)), f("mid", 16, Byte, Array(16))]),
    l("ze_kernel_properties_t", 96, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("numKernelArgs", 16, Unsigned(4), Value), f("requiredGroupSizeX", 20, Unsigned(4), Value), f("requiredGroupSizeY", 24, Unsigned(4), Value), f("requiredGroupSizeZ", 28, Unsigned(4), Value), f("requiredNumSubGroups", 32, Unsigned(4), Value), f("requiredSubgroupSize", 36, Unsigned(4), Value), f("maxSubgroupSize", 40, Unsigned(4), Value), f("maxNumSubgroups", 44, Unsigned(4), Value), f("localMemSize", 48, Unsigned(4), Value), f("privateMemSize", 52, Unsigned(4), Value), f("spillMemSize", 56, Unsigned(4), Value), f("uuid", 60, ze_kernel_uuid_t, Value)]),
    l("ze_scheduling_hint_exp_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_scheduling_hint_exp_flags_t, Value)]),
    l("ze_kernel_allocation_exp_properties_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("base", 16, Unsigned(8), Value), f("size", 24, Unsigned(8), Value), f("type", 32, ze_memory_type_t, Value), f("argIndex", 36, Unsigned(4), Value)]),
    l("ze_sampler_desc_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("addressMode", 16, ze_sampler_address_mode_t, Value), f("filterMode", 20, ze_sampler_filter_mode_t, Value), f("isNormalized", 24, Unsigned(1), Value)]),
    l("ze_physical_mem_desc_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_physical_mem_flags_t, Value), f("size", 24, Unsigned(8), Value)]),
    l("ze_physical_mem_properties_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("id", 16, Unsigned(8), Value), f("size", 24, Unsigned(8), Value)]),
    l("ze_uuid_t", 16, Void, false, &[f("id", 0, Byte, Array(16))]),
    l("ze_fabric_vertex_pci_exp_address_t", 16, Void, false, &[f("domain", 0, Unsigned(4), Value), f("bus", 4, Unsigned(4), Value), f("device", 8, Unsigned(4), Value), f("function", 12, Unsigned(4), Value)]),
    l("ze_fabric_vertex_exp_properties_t", 56, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("uuid", 16, ze_uuid_t, Value), f("type", 32, ze_fabric_vertex_exp_type_t, Value), f("remote", 36, Unsigned(1), Value), f("address", 40, ze_fabric_vertex_pci_exp_address_t, Value)]),
    l("ze_fabric_edge_exp_properties_t", 312, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("uuid", 16, ze_uuid_t, Value), f("model", 32, Char, Array(256)), f("bandwidth", 288, Unsigned(4), Value), f("bandwidthUnit", 292, ze_bandwidth_unit_t, Value), f("latency", 296, Unsigned(4), Value), f("latencyUnit", 300, ze_latency_unit_t, Value), f("duplexity", 304, ze_fabric_edge_exp_duplexity_t, Value)]),
    l("ze_external_memory_export_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_external_memory_type_flags_t, Value)]),
    l("ze_external_memory_import_fd_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_external_memory_type_flags_t, Value), f("fd", 20, Signed(4), Value)]),
    l("ze_external_memory_export_fd_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_external_memory_type_flags_t, Value), f("fd", 20, Signed(4), Value)]),
    l("ze_kernel_preferred_group_size_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("preferredMultiple", 16, Unsigned(4), Value)]),
    l("ze_external_memory_import_win32_handle_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_external_memory_type_flags_t, Value), f("handle", 24, Address, Value), f("name", 32, Address, Value)]),
    l("ze_external_memory_export_win32_handle_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_external_memory_type_flags_t, Value), f("handle", 24, Address, Value)]),
    l("ze_device_raytracing_ext_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_device_raytracing_ext_flags_t, Value), f("maxBVHLevels", 20, Unsigned(4), Value)]),
    l("ze_raytracing_mem_alloc_ext_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_raytracing_mem_alloc_ext_flags_t, Value)]),
    l("ze_float_atomic_ext_properties_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("fp16Flags", 16, ze_device_fp_atomic_ext_flags_t, Value), f("fp32Flags", 20, ze_device_fp_atomic_ext_flags_t, Value), f("fp64Flags", 24, ze_device_fp_atomic_ext_flags_t, Value)]),
    l("ze_cache_reservation_ext_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("maxCacheReservationSize", 16, Unsigned(8), Value)]),
    l("ze_eu_count_ext_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("numTotalEUs", 16, Unsigned(4), Value)]),
    l("ze_srgb_ext_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("sRGB", 16, Unsigned(1), Value)]),
    l("ze_driver_memory_free_ext_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("freePolicies", 16, ze_driver_memory_free_policy_ext_flags_t, Value)]),
    l("ze_memory_compression_hints_ext_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_memory_compression_hints_ext_flags_t, Value)]),
    l("ze_device_luid_ext_t", 8, Void, false, &[f("id", 0, Byte, Array(8))]),
    l("ze_device_luid_ext_properties_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("luid", 16, ze_device_luid_ext_t, Value), f("nodeMask", 24, Unsigned(4), Value)]),
    l("ze_device_memory_ext_properties_t", 48, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("type", 16, ze_device_memory_ext_type_t, Value), f("physicalSize", 24, Unsigned(8), Value), f("readBandwidth", 32, Unsigned(4), Value), f("writeBandwidth", 36, Unsigned(4), Value), f("bandwidthUnit", 40, ze_bandwidth_unit_t, Value)]),
    l("ze_device_ip_version_ext_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("ipVersion", 16, Unsigned(4), Value)]),
    l("ze_image_view_planar_ext_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("planeIndex", 16, Unsigned(4), Value)]),
    l("ze_event_query_kernel_timestamps_ext_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_event_query_kernel_timestamps_ext_flags_t, Value)]),
    l("ze_kernel_max_group_size_properties_ext_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("maxGroupSize", 16, Unsigned(4), Value)]),
    l("ze_image_format_support_ext_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("supported", 16, Unsigned(1), Value)]),
    l("ze_device_readonly_memory_ext_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("readonlyCapability", 16, ze_device_readonly_memory_capability_t, Value)]),
    l("ze_relaxed_allocation_limits_ext_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_relaxed_allocation_limits_ext_flags_t, Value)]),
    l("ze_relaxed_allocation_limits_exp_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_relaxed_allocation_limits_exp_flags_t, Value)]),
    l("ze_module_program_exp_desc_t", 56, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("count", 16, Unsigned(4), Value), f("inputSizes", 24, Unsigned(8), In(Sibling(2))), f("pInputModules", 32, Address, In(Sibling(2))), f("pBuildFlags", 40, Text, In(Sibling(2))), f("pConstants", 48, Address, In(Sibling(2)))]),
    l("ze_scheduling_hint_exp_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("schedulingHintFlags", 16, ze_scheduling_hint_exp_flags_t, Value)]),
    l("ze_image_view_planar_exp_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("planeIndex", 16, Unsigned(4), Value)]),
    l("ze_context_power_saving_hint_exp_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("hint", 16, Unsigned(4), Value)]),
    l("ze_copy_bandwidth_exp_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("copyBandwidth", 16, Unsigned(4), Value), f("copyBandwidthUnit", 20, ze_bandwidth_unit_t, Value)]),
    l("ze_device_p2p_bandwidth_exp_properties_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("logicalBandwidth", 16, Unsigned(4), Value), f("physicalBandwidth", 20, Unsigned(4), Value), f("bandwidthUnit", 24, ze_bandwidth_unit_t, Value), f("logicalLatency", 28, Unsigned(4), Value), f("physicalLatency", 32, Unsigned(4), Value), f("latencyUnit", 36, ze_latency_unit_t, Value)]),
    l("ze_sub_allocation_t", 16, Void, false, &[f("base", 0, Address, Value), f("size", 8, Unsigned(8), Value)]),
    l("ze_memory_sub_allocations_exp_properties_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("pCount", 16, Address, Value), f("pSubAllocations", 24, ze_sub_allocation_t, In(Fixed(1)))]),
    l("ze_rtas_device_exp_properties_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_rtas_device_exp_flags_t, Value), f("rtasFormat", 20, ze_rtas_format_exp_t, Value), f("rtasBufferAlignment", 24, Unsigned(4), Value)]),
    l("ze_rtas_geometry_aabbs_exp_cb_params_t", 48, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("primID", 16, Unsigned(4), Value), f("primIDCount", 20, Unsigned(4), Value), f("pGeomUserPtr", 24, Address, Value), f("pBuildUserPtr", 32, Address, Value), f("pBoundsOut", 40, ze_rtas_aabb_exp_t, In(Fixed(1)))]),
    l("ze_event_pool_counter_based_exp_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_event_pool_counter_based_exp_flags_t, Value)]),
    l("ze_mutable_command_list_exp_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("mutableCommandListFlags", 16, ze_mutable_command_list_exp_flags_t, Value), f("mutableCommandFlags", 20, ze_mutable_command_exp_flags_t, Value)]),
    l("ze_mutable_command_list_exp_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_mutable_command_list_exp_flags_t, Value)]),
    l("ze_mutable_kernel_argument_exp_desc_t", 48, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("commandId", 16, Unsigned(8), Value), f("argIndex", 24, Unsigned(4), Value), f("argSize", 32, Unsigned(8), Value), f("pArgValue", 40, Byte, In(Sibling(4)))]),
    l("ze_mutable_group_count_exp_desc_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("commandId", 16, Unsigned(8), Value), f("pGroupCount", 24, ze_group_count_t, In(Fixed(1)))]),
    l("ze_mutable_group_size_exp_desc_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("commandId", 16, Unsigned(8), Value), f("groupSizeX", 24, Unsigned(4), Value), f("groupSizeY", 28, Unsigned(4), Value), f("groupSizeZ", 32, Unsigned(4), Value)]),
    l("ze_mutable_global_offset_exp_desc_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("commandId", 16, Unsigned(8), Value), f("offsetX", 24, Unsigned(4), Value), f("offsetY", 28, Unsigned(4), Value), f("offsetZ", 32, Unsigned(4), Value)]),
    l("ze_device_pitched_alloc_exp_properties_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("maxImageLinearWidth", 16, Unsigned(8), Value), f("maxImageLinearHeight", 24, Unsigned(8), Value)]),
    l("ze_image_bindless_exp_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_image_bindless_exp_flags_t, Value)]),
    l("ze_image_pitched_exp_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("ptr", 16, Address, Value)]),
    l("ze_mutable_graph_argument_exp_desc_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("commandId", 16, Unsigned(8), Value), f("argIndex", 24, Unsigned(4), Value), f("pArgValue", 32, Address, Value)]),
    l("ze_external_semaphore_win32_ext_desc_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("handle", 16, Address, Value), f("name", 24, Text, Value)]),
    l("ze_external_semaphore_fd_ext_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("fd", 16, Signed(4), Value)]),
    l("ze_driver_ddi_handles_ext_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_driver_ddi_handle_ext_flags_t, Value)]),
    l("ze_device_cache_line_size_ext_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("cacheLineSize", 16, Unsigned(8), Value)]),
    l("ze_rtas_device_ext_properties_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_rtas_device_ext_flags_t, Value), f("rtasFormat", 20, ze_rtas_format_ext_t, Value), f("rtasBufferAlignment", 24, Unsigned(4), Value)]),
    l("ze_rtas_geometry_aabbs_ext_cb_params_t", 48, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("primID", 16, Unsigned(4), Value), f("primIDCount", 20, Unsigned(4), Value), f("pGeomUserPtr", 24, Address, Value), f("pBuildUserPtr", 32, Address, Value), f("pBoundsOut", 40, ze_rtas_aabb_ext_t, In(Fixed(1)))]),
    l("ze_command_list_append_launch_kernel_param_cooperative_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("isCooperative", 16, Unsigned(1), Value)]),
    l("ze_external_memmap_sysmem_ext_desc_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("pSystemMemory", 16, Address, Value), f("size", 24, Unsigned(8), Value)]),
    l("ze_pitched_alloc_2dimage_linear_pitch_exp_info_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("pitchAlign", 16, Unsigned(8), Value), f("maxSupportedPitch", 24, Unsigned(8), Value)]),
    l("ze_event_counter_based_external_sync_allocation_desc_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("deviceAddress", 16, Address, Value), f("hostAddress", 24, Address, Value), f("completionValue", 32, Unsigned(8), Value)]),
    l("ze_event_sync_mode_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("syncModeFlags", 16, ze_event_sync_mode_flags_t, Value), f("externalInterruptId", 20, Unsigned(4), Value)]),
    l("ze_ipc_mem_handle_type_ext_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("typeFlags", 16, ze_ipc_mem_handle_type_flags_t, Value)]),
    l("ze_device_event_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("flags", 16, ze_device_event_properties_flags_t, Value)]),
    l("ze_event_counter_based_external_aggregate_storage_desc_t", 40, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("deviceAddress", 16, Address, Value), f("incrementValue", 24, Unsigned(8), Value), f("completionValue", 32, Unsigned(8), Value)]),
    l("ze_device_usablemem_size_ext_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("currUsableMemSize", 16, Unsigned(8), Value)]),
    l("ze_custom_pitch_exp_desc_t", 32, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("rowPitch", 16, Unsigned(8), Value), f("slicePitch", 24, Unsigned(8), Value)]),
    l("ze_device_compute_dotproduct_ext_properties_t", 48, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("dp_caps", 16, ze_device_dp_capability_flags_t, Value), f("dpv4_input_types", 20, ze_device_input_data_type_flags_t, Value), f("dpv4_output_types", 24, ze_device_output_data_type_flags_t, Value), f("dpas_input_types", 28, ze_device_input_data_type_flags_t, Value), f("dpas_output_types", 32, ze_device_output_data_type_flags_t, Value), f("bdpas_input_types", 36, ze_device_input_data_type_flags_t, Value), f("bdpas_output_types", 40, ze_device_output_data_type_flags_t, Value)]),
    l("ze_runtime_requirements_module_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("requirementsSrc", 16, ze_module_handle_t, Value)]),
    l("ze_runtime_requirements_graph_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("requirementsSrc", 16, ze_graph_handle_t, Value)]),
    l("ze_record_replay_graph_ext_properties_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("graphFlags", 16, ze_record_replay_graph_ext_flags_t, Value)]),
    l("ze_record_replay_graph_ext_dump_desc_t", 24, Void, false, &[f("stype", 0, ze_structure_type_t, Value), f("pNext", 8, Chain, Value), f("mode", 16, ze_record_replay_graph_ext_dump_mode_t, Value)]),
];

const KEYED: &[(u32, Type)] = &[
    (0x1, ze_driver_properties_t),
    (0x2, ze_driver_ipc_properties_t),
    (0x3, ze_device_properties_t),
    (0x4, ze_device_compute_properties_t),
    (0x5, ze_device_module_properties_t),
    (0x6, ze_command_queue_group_properties_t),
    (0x7, ze_device_memory_properties_t),
    (0x8, ze_device_memory_access_properties_t),
    (0x9, ze_device_cache_properties_t),
    (0xa, ze_device_image_properties_t),
    (0xb, ze_device_p2p_properties_t),
    (0xc, ze_device_external_memory_properties_t),
    (0xd, ze_context_desc_t),
    (0xe, ze_command_queue_desc_t),
    (0xf, ze_command_list_desc_t),
    (0x10, ze_event_pool_desc_t),
    (0x11, ze_event_desc_t),
    (0x12, ze_fence_desc_t),
    (0x13, ze_image_desc_t),
    (0x14, ze_image_properties_t),
    (0x15, ze_device_mem_alloc_desc_t),
    (0x16, ze_host_mem_alloc_desc_t),
    (0x17, ze_memory_allocation_properties_t),
    (0x18, ze_external_memory_export_desc_t),
    (0x19, ze_external_memory_import_fd_t),
    (0x1a, ze_external_memory_export_fd_t),
    (0x1b, ze_module_desc_t),
    (0x1c, ze_module_properties_t),
    (0x1d, ze_kernel_desc_t),
    (0x1e, ze_kernel_properties_t),
    (0x1f, ze_sampler_desc_t),
    (0x20, ze_physical_mem_desc_t),
    (0x21, ze_kernel_preferred_group_size_properties_t),
    (0x22, ze_external_memory_import_win32_handle_t),
    (0x23, ze_external_memory_export_win32_handle_t),
    (0x10001, ze_device_raytracing_ext_properties_t),
    (0x10002, ze_raytracing_mem_alloc_ext_desc_t),
    (0x10003, ze_float_atomic_ext_properties_t),
    (0x10004, ze_cache_reservation_ext_desc_t),
    (0x10005, ze_eu_count_ext_t),
    (0x10006, ze_srgb_ext_desc_t),
    (0x10007, ze_linkage_inspection_ext_desc_t),
    (0x10008, ze_pci_ext_properties_t),
    (0x10009, ze_driver_memory_free_ext_properties_t),
    (0x1000a, ze_memory_free_ext_desc_t),
    (0x1000b, ze_memory_compression_hints_ext_desc_t),
    (0x1000c, ze_image_allocation_ext_properties_t),
    (0x1000d, ze_device_luid_ext_properties_t),
    (0x1000e, ze_device_memory_ext_properties_t),
    (0x1000f, ze_device_ip_version_ext_t),
    (0x10010, ze_image_view_planar_ext_desc_t),
    (0x10011, ze_event_query_kernel_timestamps_ext_properties_t),
    (0x10012, ze_event_query_kernel_timestamps_results_ext_properties_t),
    (0x10013, ze_kernel_max_group_size_properties_ext_t),
    (0x10014, ze_image_format_support_ext_properties_t),
    (0x10015, ze_device_readonly_memory_ext_properties_t),
    (0x10016, ze_relaxed_allocation_limits_ext_desc_t),
    (0x20001, ze_relaxed_allocation_limits_exp_desc_t),
    (0x20002, ze_module_program_exp_desc_t),
    (0x20003, ze_scheduling_hint_exp_properties_t),
    (0x20004, ze_scheduling_hint_exp_desc_t),
    (0x20005, ze_image_view_planar_exp_desc_t),
    (0x20006, ze_device_properties_t),
    (0x20007, ze_image_memory_properties_exp_t),
    (0x20008, ze_context_power_saving_hint_exp_desc_t),
    (0x20009, ze_copy_bandwidth_exp_properties_t),
    (0x2000a, ze_device_p2p_bandwidth_exp_properties_t),
    (0x2000b, ze_fabric_vertex_exp_properties_t),
    (0x2000c, ze_fabric_edge_exp_properties_t),
    (0x2000d, ze_memory_sub_allocations_exp_properties_t),
    (0x2000e, ze_rtas_builder_exp_desc_t),
    (0x2000f, ze_rtas_builder_build_op_exp_desc_t),
    (0x20010, ze_rtas_builder_exp_properties_t),
    (0x20011, ze_rtas_parallel_operation_exp_properties_t),
    (0x20012, ze_rtas_device_exp_properties_t),
    (0x20013, ze_rtas_geometry_aabbs_exp_cb_params_t),
    (0x20014, ze_event_pool_counter_based_exp_desc_t),
    (0x20015, ze_mutable_command_list_exp_properties_t),
    (0x20016, ze_mutable_command_list_exp_desc_t),
    (0x20017, ze_mutable_command_id_exp_desc_t),
    (0x20018, ze_mutable_commands_exp_desc_t),
    (0x20019, ze_mutable_kernel_argument_exp_desc_t),
    (0x2001a, ze_mutable_group_count_exp_desc_t),
    (0x2001b, ze_mutable_group_size_exp_desc_t),
    (0x2001c, ze_mutable_global_offset_exp_desc_t),
    (0x2001d, ze_device_pitched_alloc_exp_properties_t),
    (0x2001e, ze_image_bindless_exp_desc_t),
    (0x2001f, ze_image_pitched_exp_desc_t),
    (0x20020, ze_mutable_graph_argument_exp_desc_t),
    (0x20021, ze_init_driver_type_desc_t),
    (0x20022, ze_external_semaphore_ext_desc_t),
    (0x20023, ze_external_semaphore_win32_ext_desc_t),
    (0x20024, ze_external_semaphore_fd_ext_desc_t),
    (0x20025, ze_external_semaphore_signal_params_ext_t),
    (0x20026, ze_external_semaphore_wait_params_ext_t),
    (0x20027, ze_driver_ddi_handles_ext_properties_t),
    (0x20028, ze_device_cache_line_size_ext_t),
    (0x20029, ze_device_vector_width_properties_ext_t),
    (0x20030, ze_rtas_builder_ext_desc_t),
    (0x20031, ze_rtas_builder_build_op_ext_desc_t),
    (0x20032, ze_rtas_builder_ext_properties_t),
    (0x20033, ze_rtas_parallel_operation_ext_properties_t),
    (0x20034, ze_rtas_device_ext_properties_t),
    (0x20035, ze_rtas_geometry_aabbs_ext_cb_params_t),
    (0x20036, ze_command_list_append_launch_kernel_param_cooperative_desc_t),
    (0x20037, ze_external_memmap_sysmem_ext_desc_t),
    (0x20038, ze_pitched_alloc_2dimage_linear_pitch_exp_info_t),
    (0x20039, ze_kernel_allocation_exp_properties_t),
    (0x2003a, ze_event_counter_based_desc_t),
    (0x2003b, ze_event_counter_based_external_sync_allocation_desc_t),
    (0x2003c, ze_event_sync_mode_desc_t),
    (0x2003d, ze_ipc_mem_handle_type_ext_desc_t),
    (0x2003e, ze_device_event_properties_t),
    (0x2003f, ze_event_counter_based_external_aggregate_storage_desc_t),
    (0x20040, ze_physical_mem_properties_t),
    (0x20041, ze_device_usablemem_size_ext_properties_t),
    (0x20042, ze_custom_pitch_exp_desc_t),
    (0x20043, ze_device_compute_dotproduct_ext_properties_t),
    (0x20044, ze_runtime_requirements_module_desc_t),
    (0x20045, ze_runtime_requirements_graph_desc_t),
    (0x20046, ze_validate_runtime_requirements_output_t),
    (0x20047, ze_record_replay_graph_ext_properties_t),
    (0x20048, ze_record_replay_graph_ext_dump_desc_t),
];
