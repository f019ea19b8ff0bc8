//! The numbers that OpenCL's calls return, and the errors that they become.

use opencl_sys::*;

use crate::{Error, ErrorKind, Result};

#[inline]
pub(super) fn check(function: &str, status: cl_int) -> Result<()> {
    if status == CL_SUCCESS { Ok(()) } else { Err(Error::from_status(function, status)) }
}

impl Error {
    /// The error for an OpenCL call of your own, to `function`, that has returned `status`.
    #[cold]
    pub fn from_status(function: &str, status: i32) -> Self {
        let kind = match status {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => ErrorKind::OutOfMemory,
            CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BUILD_OPTIONS | CL_INVALID_BINARY => {
                ErrorKind::Build
            }
            _ => ErrorKind::Driver,
        };
        let message = match name_of(status) {
            Some(name) => format!("{function} returned {name} ({status})"),
            None => format!("{function} returned the status {status}"),
        };
        Self::new(kind, message).with_code(Some(status))
    }

    /// Whether the driver was short of something, so that the error says nothing of what was asked.
    pub(crate) fn is_shortage(&self) -> bool {
        matches!(self.code(), Some(CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY))
    }

    /// Whether a launch has been refused as one is whose work-group needs too many registers.
    pub(crate) fn may_lack_registers(&self) -> bool {
        matches!(self.code(), Some(CL_OUT_OF_RESOURCES | CL_INVALID_WORK_GROUP_SIZE))
    }
}

macro_rules! names {
    ($($name:ident)+) => {
        fn name_of(status: cl_int) -> Option<&'static str> {
            match status {
                $(opencl_sys::$name => Some(stringify!($name)),)+
                _ => None,
            }
        }
    };
}

names! {
    CL_DEVICE_NOT_FOUND CL_DEVICE_NOT_AVAILABLE CL_COMPILER_NOT_AVAILABLE
    CL_MEM_OBJECT_ALLOCATION_FAILURE CL_OUT_OF_RESOURCES CL_OUT_OF_HOST_MEMORY
    CL_PROFILING_INFO_NOT_AVAILABLE CL_MEM_COPY_OVERLAP CL_IMAGE_FORMAT_MISMATCH
    CL_IMAGE_FORMAT_NOT_SUPPORTED CL_BUILD_PROGRAM_FAILURE CL_MAP_FAILURE
    CL_MISALIGNED_SUB_BUFFER_OFFSET CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
    CL_COMPILE_PROGRAM_FAILURE CL_LINKER_NOT_AVAILABLE CL_LINK_PROGRAM_FAILURE
    CL_DEVICE_PARTITION_FAILED CL_KERNEL_ARG_INFO_NOT_AVAILABLE CL_INVALID_VALUE
    CL_INVALID_DEVICE_TYPE CL_INVALID_PLATFORM CL_INVALID_DEVICE CL_INVALID_CONTEXT
    CL_INVALID_QUEUE_PROPERTIES CL_INVALID_COMMAND_QUEUE CL_INVALID_HOST_PTR CL_INVALID_MEM_OBJECT
    CL_INVALID_IMAGE_FORMAT_DESCRIPTOR CL_INVALID_IMAGE_SIZE CL_INVALID_SAMPLER CL_INVALID_BINARY
    CL_INVALID_BUILD_OPTIONS CL_INVALID_PROGRAM CL_INVALID_PROGRAM_EXECUTABLE CL_INVALID_KERNEL_NAME
    CL_INVALID_KERNEL_DEFINITION CL_INVALID_KERNEL CL_INVALID_ARG_INDEX CL_INVALID_ARG_VALUE
    CL_INVALID_ARG_SIZE CL_INVALID_KERNEL_ARGS CL_INVALID_WORK_DIMENSION CL_INVALID_WORK_GROUP_SIZE
    CL_INVALID_WORK_ITEM_SIZE CL_INVALID_GLOBAL_OFFSET CL_INVALID_EVENT_WAIT_LIST CL_INVALID_EVENT
    CL_INVALID_OPERATION CL_INVALID_GL_OBJECT CL_INVALID_BUFFER_SIZE CL_INVALID_MIP_LEVEL
    CL_INVALID_GLOBAL_WORK_SIZE CL_INVALID_PROPERTY CL_INVALID_IMAGE_DESCRIPTOR
    CL_INVALID_COMPILER_OPTIONS CL_INVALID_LINKER_OPTIONS CL_INVALID_DEVICE_PARTITION_COUNT
    CL_INVALID_PIPE_SIZE CL_INVALID_DEVICE_QUEUE CL_INVALID_SPEC_ID CL_MAX_SIZE_RESTRICTION_EXCEEDED

    // Of the extensions' codes, those that a call of the core can return.
    CL_PLATFORM_NOT_FOUND_KHR CL_CONTEXT_TERMINATED_KHR
    CL_COMMAND_TERMINATED_ITSELF_WITH_FAILURE_ARM CL_CANCELLED_IMG CL_PAGE_FAULT_IMG
    CL_SAFETY_FAULT_IMG CL_GENERAL_FAULT_IMG CL_ECC_UNRECOVERED_IMG
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_has_the_name_that_opencl3_gives_it() {
        for status in (-72..=-30).chain(-19..=-1).chain([-1001]) {
            let name = opencl3::error_codes::error_text(status);
            let message = Error::from_status("clFinish", status).to_string();
            assert_eq!(message, format!("clFinish returned {name} ({status})"));
        }
    }

    #[test]
    fn a_status_without_a_name_keeps_its_number() {
        let error = Error::from_status("clFinish", -9999);
        assert_eq!(error.to_string(), "clFinish returned the status -9999");
        assert_eq!((error.kind(), error.code()), (ErrorKind::Driver, Some(-9999)));
    }
}
