//! Turns the two columns of a block back into events.
//!
//! Every id and time is checked here, so what comes out keeps the event model's promises whatever the block holds.

use super::{Predictor, direction_of, predict_queued_ns, shape, tag, timing, untimed_of};
use crate::formats::reader::Consumer;
use crate::formats::stack_ids::StackIds;
use crate::formats::varint::{self, apply_delta};
use crate::model::event::{
    Allocation, AllocationId, Call, Command, Correlation, Dependency, DeviceId, Event, Free, FunctionId,
    HostMemory, HostSample, KernelId, LabelId, Memory, QueueId, Range, RuntimeCall, Shape, Span, StackId,
    ThreadId, Time, Timing, Work,
};
use crate::model::totals::Site;

/// Why a block whose checksum holds cannot be read. It is one whole word, so that no result has to be packed.
#[derive(Clone, Copy)]
#[repr(usize)]
pub enum DecodeError {
    Short,
    Undefined,
    OutOfTurn,
    BadValue,
    /// A later release wrote it.
    UnknownKind,
}

type Result<T> = std::result::Result<T, DecodeError>;

/// How format 1 defines a call site.
#[derive(serde::Deserialize)]
struct SiteRecord {
    site: (u32, Site),
}

/// How many ids of one kind are defined.
#[derive(Clone, Copy, Default)]
struct Count(u32);

impl Count {
    fn define(&mut self, id: u32) -> Result<()> {
        self.0 = id.checked_add(1).filter(|_| id == self.0).ok_or(DecodeError::OutOfTurn)?;
        Ok(())
    }

    #[inline(always)]
    fn check(self, id: impl Into<u64>) -> Result<u32> {
        let id = id.into();
        if id < self.0.into() { Ok(id as u32) } else { Err(DecodeError::Undefined) }
    }
}

#[derive(Clone, Copy)]
struct Columns<'a> {
    attributes: &'a [u8],
    times: &'a [u8],
}

#[inline(always)]
fn sane(ns: i64) -> Result<Time> {
    Some(Time(ns)).filter(|time| time.is_sane()).ok_or(DecodeError::BadValue)
}

impl<'a> Columns<'a> {
    #[inline(always)]
    fn fact(&mut self) -> Result<u64> {
        varint::take(&mut self.attributes).ok_or(DecodeError::Short)
    }

    #[inline(always)]
    fn facts<const N: usize>(&mut self) -> Result<[u64; N]> {
        varint::take_several(&mut self.attributes).ok_or(DecodeError::Short)
    }

    #[inline(always)]
    fn time(&mut self) -> Result<u64> {
        varint::take(&mut self.times).ok_or(DecodeError::Short)
    }

    #[inline(always)]
    fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = usize::try_from(self.fact()?).map_err(|_| DecodeError::Short)?;
        self.attributes.split_off(..length).ok_or(DecodeError::Short)
    }

    #[inline(always)]
    fn size_if_known(&mut self) -> Result<Option<u64>> {
        Ok(if self.fact()? == 0 { None } else { Some(self.fact()?) })
    }

    #[inline(always)]
    fn span(&mut self, guess: i64) -> Result<Span> {
        let start = sane(apply_delta(guess, self.time()?))?;
        start.lasting(self.time()?).ok_or(DecodeError::BadValue)
    }

    #[inline(always)]
    fn triple<T: TryFrom<u64>>(&mut self) -> Result<[T; 3]> {
        Ok([self.narrow()?, self.narrow()?, self.narrow()?])
    }

    #[inline(always)]
    fn narrow<T: TryFrom<u64>>(&mut self) -> Result<T> {
        self.fact()?.try_into().map_err(|_| DecodeError::BadValue)
    }
}

#[derive(Default)]
pub struct Decoder<const CALLS: usize> {
    pub(super) predictor: Predictor<CALLS>,
    processes: Count,
    threads: Count,
    devices: Count,
    queues: Count,
    kernels: Count,
    functions: Count,
    labels: Count,
    stacks: StackIds,
    /// That of the next call, work or allocation.
    stack: Option<StackId>,
}

impl<const CALLS: usize> Decoder<CALLS> {
    pub fn block(&mut self, payload: &[u8], consumer: &mut impl Consumer) -> Result<()> {
        let mut whole = Columns { attributes: payload, times: &[] };
        let from = &mut Columns { attributes: whole.bytes()?, times: whole.attributes };
        while !from.attributes.is_empty() {
            match from.fact()? {
                tag::CALL => self.call(from, consumer)?,
                tag::KERNEL => {
                    let kernel = self.launch(from)?;
                    let command = |this: &Self| Command::Kernel {
                        kernel,
                        shape: this.predictor.shapes[kernel.index()],
                    };
                    self.work(command, from, consumer)?;
                }
                tag::STACK => self.stack = Some(self.stack_id(from)?),
                tag => *from = self.other(tag, *from, consumer)?,
            }
        }
        if from.times.is_empty() { Ok(()) } else { Err(DecodeError::Short) }
    }

    /// It takes the columns by value and returns the rest, so that the caller's can stay in registers.
    #[inline(never)]
    fn other<'a>(
        &mut self,
        tag: u64,
        mut rest: Columns<'a>,
        consumer: &mut impl Consumer,
    ) -> Result<Columns<'a>> {
        let from = &mut rest;
        let event = match tag {
            tag::JSON => match from.bytes()? {
                json if json.starts_with(br#"{"site":"#) => return self.site(json, consumer).map(|()| rest),
                json => self.rare(json)?,
            },
            tag::BATCH..=tag::PINNED_COPY => {
                let command = self.command(tag, from)?;
                return self.work(|_| command, from, consumer).map(|()| rest);
            }
            tag::SAMPLE => {
                let (thread, stack) = (ThreadId(self.threads.check(from.fact()?)?), self.stack_id(from)?);
                Event::HostSample(HostSample { thread, stack, time: self.instant(from)? })
            }
            tag::ALLOCATION => Event::Allocation(self.allocation(from)?),
            tag::FREE => {
                let id = AllocationId(apply_delta(self.predictor.allocation, from.fact()?) as u64);
                Event::Free(Free { id, time: self.instant(from)? })
            }
            tag::MEMORY => Event::Memory(self.memory(from)?),
            tag::RANGE => Event::Range(self.range(from)?),
            tag::DEPENDENCY => Event::Dependency(self.dependency(from)?),
            tag::RUNTIME_CALL => Event::RuntimeCall(self.runtime_call(from)?),
            tag::SITE => {
                self.stack = Some(self.stacks.site(from.fact()?).ok_or(DecodeError::Undefined)?);
                return Ok(rest);
            }
            tag::FIRST_OPTIONAL.. => return from.bytes().map(|_| rest),
            _ => return Err(DecodeError::UnknownKind),
        };
        consumer.event(&event);
        Ok(rest)
    }

    fn rare(&mut self, json: &[u8]) -> Result<Event> {
        let event = serde_json::from_slice(json).map_err(|error| {
            if error.to_string().starts_with("unknown variant") {
                DecodeError::UnknownKind
            } else {
                DecodeError::BadValue
            }
        })?;
        match &event {
            Event::Process(id, _) => self.processes.define(id.0)?,
            Event::Thread(id, thread) => {
                self.processes.check(thread.process.0)?;
                self.threads.define(id.0)?;
            }
            Event::Device(id, _) => self.devices.define(id.0)?,
            Event::Queue(id, queue) => {
                self.processes.check(queue.process.0)?;
                self.devices.check(queue.device.0)?;
                self.queues.define(id.0)?;
            }
            Event::Kernel(id, _) => {
                self.kernels.define(id.0)?;
                self.predictor.shapes.push(None);
            }
            Event::Function(id, _) => self.functions.define(id.0)?,
            Event::Label(id, _) => self.labels.define(id.0)?,
            Event::Frame(..) | Event::Stack(..) if !self.stacks.define(&event) => {
                return Err(DecodeError::OutOfTurn);
            }
            Event::Frame(..) | Event::Stack(..) | Event::SourceFile(_) => {}
            Event::HostSample(_) | Event::Allocation(_) | Event::Free(_) => {
                return Err(DecodeError::UnknownKind);
            }
            Event::Access(access) => _ = sane(access.time.0)?,
            Event::Check(check) if !check.span.is_sane() => return Err(DecodeError::BadValue),
            Event::Check(check) => _ = self.threads.check(check.thread.0)?,
            Event::Waste(_) => {}
            Event::Dependency(_) | Event::RuntimeCall(_) => return Err(DecodeError::UnknownKind),
            Event::OpenCall(call) => {
                self.threads.check(call.thread.0)?;
                self.functions.check(call.function.0)?;
                if sane(call.span.start.0)? > sane(call.span.end.0)? {
                    return Err(DecodeError::BadValue);
                }
            }
            Event::Call(_) | Event::Work(_) | Event::Memory(_) | Event::Range(_) | Event::Tally(_) => {
                return Err(DecodeError::UnknownKind);
            }
        }
        Ok(event)
    }

    #[inline(always)]
    fn call(&mut self, from: &mut Columns, consumer: &mut impl Consumer) -> Result<()> {
        let [thread, function, correlation, flags, has_size] = from.facts()?;
        let thread = ThreadId(self.threads.check(thread)?);
        let function = FunctionId(self.functions.check(function)?);
        let correlation = Correlation(apply_delta(self.predictor.call_correlation, correlation) as u64);
        let bytes = if has_size == 0 { None } else { Some(from.fact()?) };
        let error = if flags & 2 == 0 { None } else { Some(String::from_utf8_lossy(from.bytes()?).into()) };
        let span = from.span(self.predictor.host)?;
        let call = Call {
            thread,
            function,
            span,
            correlation,
            error,
            waited: flags & 1 != 0,
            rebuilt: flags & 4 != 0,
            bytes,
            stack: self.stack.take(),
        };
        self.predictor.note_call(&call);
        consumer.call(&call);
        Ok(())
    }

    fn memory(&mut self, from: &mut Columns) -> Result<Memory> {
        let device = DeviceId(self.devices.check(from.fact()?)?);
        let (upper_bound, bytes) = (from.fact()? != 0, from.fact()?);
        Ok(Memory { device, time: self.instant(from)?, bytes, upper_bound })
    }

    fn instant(&mut self, from: &mut Columns) -> Result<Time> {
        self.predictor.host = apply_delta(self.predictor.host, from.time()?);
        sane(self.predictor.host)
    }

    fn allocation(&mut self, from: &mut Columns) -> Result<Allocation> {
        self.predictor.allocation = apply_delta(self.predictor.allocation, from.fact()?);
        let id = AllocationId(self.predictor.allocation as u64);
        let device = DeviceId(self.devices.check(from.fact()?)?);
        let (thread, bytes) = (ThreadId(self.threads.check(from.fact()?)?), from.fact()?);
        Ok(Allocation { id, device, thread, time: self.instant(from)?, bytes, stack: self.stack.take() })
    }

    #[inline(always)]
    fn stack_id(&self, from: &mut Columns) -> Result<StackId> {
        self.stacks.stack(from.fact()?).ok_or(DecodeError::Undefined)
    }

    fn site(&mut self, json: &[u8], consumer: &mut impl Consumer) -> Result<()> {
        let SiteRecord { site: (id, site) } =
            serde_json::from_slice(json).map_err(|_| DecodeError::BadValue)?;
        let is_sound = self.stacks.migrate(id, site, &mut |event| consumer.event(event));
        is_sound.then_some(()).ok_or(DecodeError::OutOfTurn)
    }

    fn dependency(&mut self, from: &mut Columns) -> Result<Dependency> {
        let after = apply_delta(self.predictor.work_correlation, from.fact()?);
        let [before, after] = [apply_delta(after, from.fact()?), after].map(|flow| Correlation(flow as u64));
        Ok(Dependency { before, after, time: sane(apply_delta(self.predictor.device, from.time()?))? })
    }

    fn runtime_call(&mut self, from: &mut Columns) -> Result<RuntimeCall> {
        let thread = ThreadId(self.threads.check(from.fact()?)?);
        let function = FunctionId(self.functions.check(from.fact()?)?);
        let error =
            if from.fact()? == 0 { None } else { Some(String::from_utf8_lossy(from.bytes()?).into()) };
        let span = from.span(self.predictor.host)?;
        self.predictor.host = span.start.0;
        Ok(RuntimeCall { thread, function, span, self_ns: from.time()?, error })
    }

    fn range(&mut self, from: &mut Columns) -> Result<Range> {
        let thread = ThreadId(self.threads.check(from.fact()?)?);
        let label = LabelId(self.labels.check(from.fact()?)?);
        let (flags, span) = (from.fact()?, from.span(self.predictor.host)?);
        self.predictor.host = span.start.0;
        Ok(Range { thread, label, span, unfinished: flags & 1 != 0, crosses: flags & 2 != 0 })
    }

    /// Reads what follows a command. That is asked for last, so that a launch's shape is copied only once.
    #[inline(always)]
    fn work(
        &mut self,
        command: impl FnOnce(&Self) -> Command,
        from: &mut Columns,
        consumer: &mut impl Consumer,
    ) -> Result<()> {
        let [queue, thread, correlation, flow, submitted, kind] = from.facts()?;
        let queue = QueueId(self.queues.check(queue)?);
        let thread = ThreadId(self.threads.check(thread)?);
        let predictor = &mut self.predictor;
        predictor.work_correlation = apply_delta(predictor.work_correlation, correlation);
        let correlation = Correlation(predictor.work_correlation as u64);
        let flow = Correlation(apply_delta(predictor.work_correlation, flow) as u64);
        let submitted = sane(apply_delta(predictor.submitted(correlation), submitted))?;
        let (one_in, kind) = match kind {
            timing::SAMPLED => (from.fact()?.try_into().map_err(|_| DecodeError::UnknownKind)?, from.fact()?),
            kind => (1, kind),
        };
        let timing = match kind {
            kind @ (timing::TIMED | timing::TIMED_AND_QUEUED) => {
                let span = from.span(predictor.work_start(submitted))?;
                predictor.device = span.end.0;
                let delta = if kind == timing::TIMED_AND_QUEUED { Some(from.time()?) } else { None };
                let queued_ns =
                    delta.map(|delta| apply_delta(predict_queued_ns(submitted, span.start), delta) as u64);
                Timing::Timed { span, queued_ns, one_in }
            }
            reason => Timing::Untimed(untimed_of(reason - timing::UNTIMED).ok_or(DecodeError::UnknownKind)?),
        };
        let stack = self.stack.take();
        consumer.work(&Work {
            queue,
            command: command(self),
            timing,
            thread,
            submitted,
            correlation,
            flow,
            stack,
        });
        Ok(())
    }

    /// Leaves the kernel's shape in the predictor.
    #[inline(always)]
    fn launch(&mut self, from: &mut Columns) -> Result<KernelId> {
        let [kernel, form] = from.facts()?;
        let kernel = KernelId(self.kernels.check(kernel)?);
        self.predictor.shapes[kernel.index()] = match form {
            shape::AS_BEFORE => return Ok(kernel),
            shape::NONE => None,
            shape::GLOBAL => Some(Shape { global: from.triple()?, local: None }),
            shape::GLOBAL_AND_LOCAL => Some(Shape { global: from.triple()?, local: Some(from.triple()?) }),
            _ => return Err(DecodeError::UnknownKind),
        };
        Ok(kernel)
    }

    /// Any but a launch.
    fn command(&self, tag: u64, from: &mut Columns) -> Result<Command> {
        let direction = |code| direction_of(code).ok_or(DecodeError::UnknownKind);
        Ok(match tag {
            tag::BATCH => Command::Batch { name: KernelId(self.kernels.check(from.fact()?)?) },
            tag::COPY | tag::PAGEABLE_COPY | tag::PINNED_COPY => {
                let host = match tag {
                    tag::PAGEABLE_COPY => Some(HostMemory::Pageable),
                    tag::PINNED_COPY => Some(HostMemory::Pinned),
                    _ => None,
                };
                Command::Copy { direction: direction(from.fact()?)?, bytes: from.size_if_known()?, host }
            }
            tag::FILL => Command::Fill { bytes: from.size_if_known()? },
            tag::MAP => Command::Map { bytes: from.size_if_known()? },
            tag::UNMAP => Command::Unmap { bytes: from.size_if_known()? },
            tag::MIGRATE => {
                Command::Migrate { direction: direction(from.fact()?)?, bytes: from.size_if_known()? }
            }
            _ => return Err(DecodeError::UnknownKind),
        })
    }
}
