//! The self-test's context on Level Zero: what the device offers, its memory, and how to append each command.

use std::ffi::c_void;
use std::ptr::null;

use anyhow::{Context, Result};

use super::Device;
use super::abi::*;
use super::forms::{Command, Form, List, Source};

use crate::device::Handle;
use crate::device::binding::{call, text};
use crate::device::self_test::{self, CELLS, FILL_BYTE, ITEMS, KERNEL, MOVED_BYTES, Unsupported, require};

const MODULE: &[u8] = include_bytes!("../../device/count.spv");
const BYTES: usize = CELLS * size_of::<u32>();
pub const ONE_GROUP: [u32; 3] = [1; 3];
/// The index of the kernel's argument `rounds`.
pub const ROUNDS: u32 = 2;
const COUNTER_POOLS: &str = "ZE_experimental_event_pool_counter_based";

/// Every handle comes from a call that succeeded.
pub struct TestContext {
    pub device: Device,
    pub optional: Optional,
    pub context: Handle,
    kernel: Handle,
    extensions: Vec<String>,
    api_version: u32,
    /// Device memory.
    cells: Handle,
    /// Host memory: the kernel's `seen`, a copy of `cells`, and an indirect launch's group count.
    seen: Handle,
    staging: Handle,
    groups: *mut [u32; 3],
    /// Moves `cells` to and from `staging`, and signals `moved`.
    copier: Handle,
    moved: Handle,
}

impl TestContext {
    pub fn new(device: Device) -> Result<Self> {
        let Device { ze, driver, handle, .. } = device;
        let (context, kernels) = device.build(MODULE, &[KERNEL], ITEMS as u32)?;
        let group = device.group(GROUP_COMPUTES, 0)?.context("it has no engine that runs kernels")?;
        let (mut count, mut api_version) = (0, 0);
        // SAFETY: every handle comes from a call that succeeded, and each size is that of the memory beside it.
        unsafe {
            call!(ze, zeDriverGetApiVersion(driver, &mut api_version))?;
            call!(ze, zeDriverGetExtensionProperties(driver, &mut count, std::ptr::null_mut()))?;
            let mut extensions = vec![Extension { name: [0; 256], version: 0 }; count as usize];
            call!(ze, zeDriverGetExtensionProperties(driver, &mut count, extensions.as_mut_ptr()))?;

            let on_host =
                |bytes| create!(ze, zeMemAllocHost(context, &Kind::HostMemory.with([0]), bytes, 64));
            let groups = on_host(size_of_val(&ONE_GROUP))?.cast::<[u32; 3]>();
            groups.write(ONE_GROUP);
            let engine = Kind::Queue.with([group, 0, 0, QUEUE_ASYNCHRONOUS, 0]);
            let pool = create!(
                ze,
                zeEventPoolCreate(context, &Kind::Pool.with([POOL_HOST_VISIBLE, 1]), 1, &handle)
            )?;
            Ok(Self {
                optional: device.optional_functions(),
                device,
                context,
                kernel: kernels[0],
                extensions: extensions.iter().map(|extension| text(&extension.name)).collect(),
                api_version,
                cells: create!(
                    ze,
                    zeMemAllocDevice(context, &Kind::DeviceMemory.with([0, 0]), BYTES, 64, handle)
                )?,
                seen: on_host(MOVED_BYTES)?,
                staging: on_host(BYTES)?,
                groups,
                copier: create!(ze, zeCommandListCreateImmediate(context, handle, &engine))?,
                moved: create!(ze, zeEventCreate(pool, &Kind::Event.with([0, SCOPE_HOST, SCOPE_HOST])))?,
            })
        }
    }

    fn has(&self, extension: &str) -> bool {
        self.extensions.iter().any(|name| name == extension)
    }

    /// An extension's part of the device's properties. A driver that does not know of it leaves `unknown`.
    fn properties<T: Copy>(&self, kind: Kind, unknown: T) -> Result<T> {
        let mut part = kind.with(unknown);
        let mut all = Kind::DeviceProperties.with(Default::default()).and(&raw mut part);
        // SAFETY: the device is live, and the callers give each kind's fields.
        unsafe { call!(self.device.ze, zeDeviceGetProperties(self.device.handle, &mut all)) }?;
        Ok(part.fields)
    }

    /// Of a launch's arguments and its group count, the first that a mutable list can change.
    pub fn mutable_part(&self) -> Result<u32> {
        let [_, flags] = self.properties(Kind::MutableProperties, [0u32; 2])?;
        let part = [MUTABLE_ARGUMENTS, MUTABLE_GROUP_COUNT].into_iter().find(|part| flags & part != 0);
        Ok(part.ok_or(Unsupported("mutable lists".into()))?)
    }

    /// The queue group that runs this form, if the driver says that it has all that the form needs.
    pub fn group_for(&self, form: Form) -> Result<u32> {
        // Intel's driver had in-order lists, which counter-based events need, long before it claimed 1.9.
        let has_in_order = self.api_version >= 0x1_0009 || self.has(COUNTER_POOLS);
        require(has_in_order || !form.list.is_in_order(), "in-order lists")?;
        if form.event.is_some_and(|event| event.source == Source::CounterPool) {
            require(self.has(COUNTER_POOLS), COUNTER_POOLS)?;
        }
        let extension = match form.list {
            List::Appended => Some("ZE_experimental_immediate_command_list_append"),
            List::Mutable => Some("ZE_experimental_mutable_command_list"),
            List::Graph => Some("ZE_extension_record_replay_graph"),
            List::IntelGraph => Some("ZE_experimental_record_replay_graph"),
            _ => None,
        };
        extension.map_or(Ok(()), |name| require(self.has(name), name))?;
        if matches!(form.list, List::Graph | List::IntelGraph) {
            require(self.properties(Kind::GraphProperties, 1u32)? != 0, "graphs on this device")?;
        }
        let (with, without, what) = match (form.list, form.command) {
            (List::CopyEngine | List::RegularCopyEngine, _) => (GROUP_COPIES, GROUP_COMPUTES, "copy engine"),
            (_, Command::Cooperative) => (GROUP_COMPUTES | GROUP_COOPERATES, 0, "cooperative kernels"),
            _ => (GROUP_COMPUTES, 0, "compute engine"),
        };
        Ok(self.device.group(with, without)?.ok_or(Unsupported(what.into()))?)
    }

    pub fn append(&self, list: Handle, command: Append) -> Result<()> {
        let Append { command, rounds, groups, signal, waits } = command;
        let (ze, optional, kernel, cells) = (&self.device.ze, &self.optional, self.kernel, self.cells);
        let (count, waits) = counted(waits);
        let arguments: [*const c_void; 3] =
            [(&raw const self.cells).cast(), (&raw const self.seen).cast(), (&raw const rounds).cast()];
        // SAFETY: the handles are live, each size is that of the value beside it, and each buffer has room.
        unsafe {
            if matches!(
                command,
                Command::Kernel | Command::Cooperative | Command::Indirect | Command::WithParameters
            ) {
                for (index, bytes) in
                    [size_of::<Handle>(), size_of::<Handle>(), size_of::<u32>()].into_iter().enumerate()
                {
                    call!(ze, zeKernelSetArgumentValue(kernel, index as u32, bytes, arguments[index]))?;
                }
            }
            match command {
                Command::Kernel => {
                    call!(ze, zeCommandListAppendLaunchKernel(list, kernel, &groups, signal, count, waits))
                }
                Command::Cooperative => call!(
                    ze,
                    zeCommandListAppendLaunchCooperativeKernel(list, kernel, &groups, signal, count, waits)
                ),
                Command::Indirect => call!(
                    ze,
                    zeCommandListAppendLaunchKernelIndirect(list, kernel, self.groups, signal, count, waits)
                ),
                Command::WithParameters => call_optional!(
                    optional,
                    zeCommandListAppendLaunchKernelWithParameters(
                        list,
                        kernel,
                        &groups,
                        null(),
                        signal,
                        count,
                        waits
                    )
                ),
                Command::WithArguments => {
                    let (groups, size, all) =
                        (Triple(groups), Triple([ITEMS as u32, 1, 1]), arguments.as_ptr());
                    call_optional!(
                        optional,
                        zeCommandListAppendLaunchKernelWithArguments(
                            list,
                            kernel,
                            groups,
                            size,
                            all,
                            null(),
                            signal,
                            count,
                            waits
                        )
                    )
                }
                Command::Fill => {
                    let byte = std::ptr::from_ref(&FILL_BYTE).cast();
                    call!(
                        ze,
                        zeCommandListAppendMemoryFill(
                            list,
                            cells,
                            byte,
                            1,
                            MOVED_BYTES,
                            signal,
                            count,
                            waits
                        )
                    )
                }
                Command::Copy | Command::Download => {
                    let to = if command == Command::Copy { cells } else { self.seen };
                    let from = cells.wrapping_byte_add(MOVED_BYTES);
                    call!(
                        ze,
                        zeCommandListAppendMemoryCopy(list, to, from, MOVED_BYTES, signal, count, waits)
                    )
                }
            }
        }
    }

    fn move_all(&self, from: Handle, to: Handle) -> Result<()> {
        let ze = &self.device.ze;
        // SAFETY: the handles are live, and both ends are of that size.
        unsafe {
            call!(ze, zeCommandListAppendMemoryCopy(self.copier, to, from, BYTES, self.moved, 0, null()))?;
            call!(ze, zeEventHostSynchronize(self.moved, FOREVER))?;
            call!(ze, zeEventHostReset(self.moved))
        }
    }
}

#[derive(Clone, Copy)]
pub struct Append<'a> {
    pub command: Command,
    pub rounds: u32,
    pub groups: [u32; 3],
    pub signal: Handle,
    pub waits: &'a [Handle],
}

/// A wait list as the API takes it.
pub fn counted(events: &[Handle]) -> (u32, Waits) {
    (events.len() as u32, if events.is_empty() { null() } else { events.as_ptr() })
}

impl self_test::TestMemory for TestContext {
    fn write(&self, cells: &[u32; CELLS]) -> Result<()> {
        // SAFETY: both are host memory of these sizes, and nothing is in flight.
        unsafe {
            self.seen.cast::<u8>().write_bytes(0, MOVED_BYTES);
            self.staging.cast::<u32>().copy_from(cells.as_ptr(), CELLS);
        }
        self.move_all(self.staging, self.cells)
    }

    fn read(&self) -> Result<Vec<u32>> {
        self.move_all(self.cells, self.staging)?;
        // SAFETY: it is host memory of that size, and nothing is in flight.
        Ok(unsafe { std::slice::from_raw_parts(self.staging.cast(), CELLS) }.to_vec())
    }

    fn seen(&self) -> Vec<u32> {
        // SAFETY: as in `read`.
        unsafe { std::slice::from_raw_parts(self.seen.cast(), CELLS / 2) }.to_vec()
    }

    fn kernel_writes_to_host(&self) -> bool {
        true
    }
}
