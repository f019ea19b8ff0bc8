//! Contexts.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, Weak};

use crate::attachments::Attachments;
use crate::error::fail;
use crate::ordering::Schedule;
use crate::sync::lock;
use crate::{Device, Result, driver};

/// Devices that share buffers and built programs. Cheap to clone.
///
/// Its programs are freed when the last clone, queue and buffer of it is dropped.
///
/// ```
/// use cl_runtime::prelude::*;
///
/// let context = Context::new(&Device::best()?)?;
/// let queue = Queue::new(&context)?;
/// assert_eq!(queue.context(), &context);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Context(Arc<Shared>);

// Fields drop in order, and the driver's context goes last.
struct Shared {
    attachments: Attachments,
    schedule: Schedule,
    devices: Vec<Device>,
    raw: driver::Context,
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.schedule.close();
    }
}

impl Context {
    /// A context of one device.
    ///
    /// # Errors
    ///
    /// If the driver refuses.
    pub fn new(device: &Device) -> Result<Self> {
        Self::with_devices([device])
    }

    /// A context of several devices of one platform.
    ///
    /// # Errors
    ///
    /// If there is no device, if they are of different platforms, or if the driver refuses.
    pub fn with_devices(devices: impl IntoIterator<Item: Borrow<Device>>) -> Result<Self> {
        let mut distinct: Vec<Device> = Vec::new();
        for device in devices {
            if !distinct.contains(device.borrow()) {
                distinct.push(device.borrow().clone());
            }
        }
        let Some(first) = distinct.first() else {
            fail!(InvalidInput, "a context needs at least one device");
        };
        if let Some(other) = distinct.iter().find(|other| other.platform() != first.platform()) {
            fail!(
                Context,
                "{first} and {other} are of different platforms; give each a context of its own"
            );
        }
        let ids: Vec<_> = distinct.iter().map(Device::id).collect();
        let raw = driver::Context::new(&ids)
            .map_err(|error| error.during(format_args!("creating a context for {first}")))?;
        Self::around(raw.handle(), || Ok((raw, distinct)))
    }

    /// The one context that there is around `handle`. If there is none yet, `own` gives its parts.
    pub(crate) fn around(
        handle: driver::Handle,
        own: impl FnOnce() -> Result<(driver::Context, Vec<Device>)>,
    ) -> Result<Self> {
        static LIVE: Mutex<Vec<(usize, Weak<Shared>)>> = Mutex::new(Vec::new());
        let (mut live, address) = (lock(&LIVE), handle.addr());
        live.retain(|(_, shared)| shared.strong_count() > 0);
        let mut same = live.iter().filter(|(known, _)| *known == address);
        if let Some(shared) = same.find_map(|(_, shared)| shared.upgrade()) {
            return Ok(Self(shared));
        }
        let (raw, devices) = own()?;
        let schedule = Schedule::new(raw.gates().clone(), &devices);
        let shared =
            Arc::new(Shared { attachments: Attachments::default(), schedule, devices, raw });
        live.push((address, Arc::downgrade(&shared)));
        Ok(Self(shared))
    }

    /// Its devices. There is at least one.
    pub fn devices(&self) -> &[Device] {
        &self.0.devices
    }

    pub(crate) fn raw(&self) -> &driver::Context {
        &self.0.raw
    }

    pub(crate) fn schedule(&self) -> &Schedule {
        &self.0.schedule
    }

    pub(crate) fn attachments(&self) -> &Attachments {
        &self.0.attachments
    }
}

/// Two contexts are equal if one is a clone of the other.
impl PartialEq for Context {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Context {}

impl Hash for Context {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Context").field(&self.devices()).finish()
    }
}
