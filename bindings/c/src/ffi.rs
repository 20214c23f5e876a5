//! Checked access through the host's pointers. The crate's safety contract applies.

use crate::convert::{ToC, ToRust};
use crate::status::{FfiError, Result, Status, catch_errors};
use crate::world::{State, World};
use bumpalo::Bump;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::sync::{TryLockError, TryLockResult};
use ullage_engine as engine;

#[inline]
fn check_pointer<T>(pointer: *const T, subject: &'static str) -> Result<()> {
    match (pointer.is_null(), pointer.is_aligned()) {
        (true, _) => Err(FfiError::Other(Status::BadPointer, subject, "is null")),
        (_, false) => Err(FfiError::Other(Status::BadPointer, subject, "is misaligned")),
        _ => Ok(()),
    }
}

#[inline]
fn check_array<T>(pointer: *const T, len: usize, subject: &'static str) -> Result<()> {
    check_pointer(pointer, subject)?;
    if len > isize::MAX as usize / size_of::<T>() {
        return Err(FfiError::Other(Status::BufferLength, subject, "cannot be as long as stated"));
    }
    Ok(())
}

#[inline]
pub(crate) unsafe fn borrow_pointer<'a, T>(
    pointer: *const T,
    subject: &'static str,
) -> Result<&'a T> {
    check_pointer(pointer, subject)?;
    Ok(&*pointer)
}

/// The guard of a lock that was free.
#[inline]
pub(crate) fn check_lock<G>(attempt: TryLockResult<G>, subject: &'static str) -> Result<G> {
    attempt.map_err(|error| match error {
        TryLockError::WouldBlock => {
            FfiError::Other(Status::Busy, subject, "is in use by another call")
        }
        TryLockError::Poisoned(_) => {
            FfiError::Other(Status::Panic, subject, "was broken by an earlier panic; destroy it")
        }
    })
}

/// Frees an object from [`create_object`], unless `in_use` returns `Busy`.
pub(crate) unsafe fn destroy_object<T>(
    pointer: *mut T,
    subject: &'static str,
    in_use: fn(&T) -> Result<()>,
) -> Status {
    catch_errors(|| match in_use(borrow_pointer(pointer, subject)?) {
        Err(busy @ FfiError::Other(Status::Busy, ..)) => Err(busy),
        _ => {
            drop(Box::from_raw(pointer));
            Ok(())
        }
    })
}

/// Stores a new object in `result`, or null on failure.
pub(crate) unsafe fn create_object<T>(
    result: *mut *mut T,
    construct: impl FnOnce() -> Result<T>,
) -> Status {
    catch_errors(|| {
        let result = borrow_output(result)?.write(std::ptr::null_mut());
        *result = Box::into_raw(Box::new(construct()?));
        Ok(())
    })
}

/// Reads `pointer` and converts its value to the engine's type.
#[inline]
pub(crate) unsafe fn read_value<C: ToRust<T> + Copy, T>(pointer: *const C) -> Result<T> {
    borrow_pointer(pointer, "the input pointer")?.to_rust()
}

/// Borrows a host array. `pointer` may be null if `len` is 0.
#[inline]
pub(crate) unsafe fn borrow_slice<'a, C>(pointer: *const C, len: usize) -> Result<&'a [C]> {
    if len == 0 {
        return Ok(&[]);
    }
    check_array(pointer, len, "the input list")?;
    Ok(std::slice::from_raw_parts(pointer, len))
}

/// Converts a host array to the engine's type, in `scratch`.
pub(crate) unsafe fn read_slice<C: ToRust<T> + Copy, T>(
    scratch: &Bump,
    pointer: *const C,
    len: usize,
) -> Result<&[T]> {
    Ok(scratch
        .alloc_slice_try_fill_iter(borrow_slice(pointer, len)?.iter().map(|item| item.to_rust()))?)
}

pub(crate) unsafe fn read_string<'a>(pointer: *const c_char) -> Result<&'a str> {
    check_pointer(pointer, "the string")?;
    let not_utf8 = |_| FfiError::Other(Status::BadValue, "the string", "is not UTF-8");
    CStr::from_ptr(pointer).to_str().map_err(not_utf8)
}

pub(crate) unsafe fn read_optional_string<'a>(pointer: *const c_char) -> Result<Option<&'a str>> {
    (!pointer.is_null()).then(|| read_string(pointer)).transpose()
}

/// Borrows an output pointer. Call it before any mutation, so that an invalid pointer changes
/// nothing.
#[inline]
pub(crate) unsafe fn borrow_output<'a, C>(pointer: *mut C) -> Result<&'a mut MaybeUninit<C>> {
    check_pointer(pointer, "the result pointer")?;
    Ok(&mut *pointer.cast())
}

/// The host's output buffer and count.
pub(crate) struct OutputList<'a, C> {
    /// `None` if the host only asks for the count.
    buffer: Option<&'a mut [MaybeUninit<C>]>,
    count: &'a mut MaybeUninit<usize>,
}

#[inline]
pub(crate) unsafe fn borrow_output_list<'a, C>(
    pointer: *mut C,
    capacity: usize,
    count: *mut usize,
) -> Result<OutputList<'a, C>> {
    let count = borrow_output(count)?;
    if pointer.is_null() && capacity == 0 {
        return Ok(OutputList { buffer: None, count });
    }
    check_array(pointer, capacity, "the buffer")?;
    Ok(OutputList { buffer: Some(std::slice::from_raw_parts_mut(pointer.cast(), capacity)), count })
}

impl<C> OutputList<'_, C> {
    /// Reports the length, and has `write` fill that many entries if the host wants them.
    #[inline]
    fn write(
        self,
        needed: usize,
        write: impl FnOnce(&mut [MaybeUninit<C>]) -> Result<()>,
    ) -> Result<()> {
        self.count.write(needed);
        let Some(buffer) = self.buffer else { return Ok(()) };
        let given = buffer.len();
        write(buffer.get_mut(..needed).ok_or(engine::Error::BufferLength { needed, given })?)
    }

    #[inline]
    pub(crate) fn copy<T: ToC<C> + Copy>(self, values: &[T]) -> Result<()> {
        self.write(values.len(), |slots| {
            convert_into(slots, values);
            Ok(())
        })
    }

    /// Writes `values`, whose length is unknown in advance.
    pub(crate) fn collect<T: ToC<C>>(mut self, values: impl Iterator<Item = T>) -> Result<()> {
        let mut needed = 0;
        for value in values {
            if let Some(slot) = self.buffer.as_mut().and_then(|buffer| buffer.get_mut(needed)) {
                slot.write(value.to_c());
            }
            needed += 1;
        }
        self.write(needed, |_| Ok(()))
    }

    /// For a column that the engine writes in a form of its own, which starts as `blank`.
    pub(crate) fn convert<T: ToC<C> + Copy>(
        self,
        scratch: &Bump,
        len: usize,
        initial_value: T,
        read: impl FnOnce(&mut [T]) -> engine::Result<()>,
    ) -> Result<()> {
        self.write(len, |slots| {
            let values = scratch.alloc_slice_fill_copy(len, initial_value);
            read(values)?;
            convert_into(slots, values);
            Ok(())
        })
    }
}

#[inline]
fn convert_into<C, T: ToC<C> + Copy>(slots: &mut [MaybeUninit<C>], values: &[T]) {
    for (slot, value) in slots.iter_mut().zip(values) {
        slot.write(value.to_c());
    }
}

impl OutputList<'_, f64> {
    /// Lets the engine write a column straight into the host's buffer.
    #[inline]
    pub(crate) fn fill(
        self,
        len: usize,
        read: impl FnOnce(&mut [f64]) -> engine::Result<()>,
    ) -> Result<()> {
        // SAFETY: any bits are an `f64`, and the engine sets each entry before it reads it.
        self.write(len, |slots| Ok(read(unsafe { slots.assume_init_mut() })?))
    }
}

impl OutputList<'_, c_char> {
    /// Writes text and a NUL, both of which count.
    pub(crate) fn write_text(self, text: &str) -> Result<()> {
        self.write(text.len() + 1, |slots| {
            for (slot, byte) in slots.iter_mut().zip(text.bytes().chain([0])) {
                slot.write(byte as c_char);
            }
            Ok(())
        })
    }
}

/// Runs `body` with exclusive access to the world's state.
#[inline]
pub(crate) unsafe fn write_state(
    world: *mut World,
    body: impl FnOnce(&mut State) -> Result<()>,
) -> Status {
    catch_errors(|| {
        body(&mut *check_lock(borrow_pointer(world, "the world")?.state.try_write(), "the world")?)
    })
}

/// Runs `body` with shared access to the world's state.
#[inline]
pub(crate) unsafe fn read_state(
    world: *const World,
    body: impl FnOnce(&State) -> Result<()>,
) -> Status {
    catch_errors(|| {
        body(&*check_lock(borrow_pointer(world, "the world")?.state.try_read(), "the world")?)
    })
}

#[inline]
pub(crate) unsafe fn write_world(
    world: *mut World,
    body: impl FnOnce(&mut engine::World) -> Result<()>,
) -> Status {
    write_state(world, |state| body(&mut state.scenario.world))
}

#[inline]
pub(crate) unsafe fn read_world(
    world: *const World,
    body: impl FnOnce(&engine::World) -> Result<()>,
) -> Status {
    read_state(world, |state| body(&state.scenario.world))
}

/// As [`write_world`], with memory for converting lists that is reused from call to call.
pub(crate) unsafe fn write_with_scratch(
    world: *mut World,
    body: impl FnOnce(&mut engine::World, &Bump) -> Result<()>,
) -> Status {
    write_state(world, |state| {
        state.scratch.reset();
        body(&mut state.scenario.world, &state.scratch)
    })
}

/// Checks `result`, then puts what `body` returns there.
#[inline]
pub(crate) unsafe fn store_result<C, T: ToC<C>>(
    result: *mut C,
    body: impl FnOnce() -> Result<T>,
) -> Result<()> {
    let slot = borrow_output(result)?;
    slot.write(body()?.to_c());
    Ok(())
}

/// As [`write_world`], for a call with one result.
#[inline]
pub(crate) unsafe fn write_with_result<C, T: ToC<C>>(
    world: *mut World,
    result: *mut C,
    body: impl FnOnce(&mut engine::World) -> Result<T>,
) -> Status {
    write_world(world, |world| store_result(result, || body(world)))
}

/// As [`read_world`], for a call with one result.
#[inline]
pub(crate) unsafe fn read_with_result<C, T: ToC<C>>(
    world: *const World,
    result: *mut C,
    body: impl FnOnce(&engine::World) -> Result<T>,
) -> Status {
    read_world(world, |world| store_result(result, || body(world)))
}
