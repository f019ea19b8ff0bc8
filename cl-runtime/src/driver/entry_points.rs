//! The functions of the OpenCL library that are called, each with the type that its header gives it.
//!
//! opencl3 has such a table too, in cl3. As of 0.13.2 that declares C's functions with Rust's ABI,
//! which makes each call through it undefined.

use libloading::Library;
use opencl_sys::cl_function_types as types;

#[cfg(all(windows, target_arch = "x86"))]
compile_error!(
    "32-bit Windows is not supported: OpenCL's functions are `stdcall` there, and opencl-sys \
     declares them as `C`"
);

macro_rules! entry_points {
    ($($name:ident: $type:ident $(since $version:literal)?,)+) => {
        /// The version of OpenCL that a library needs for this function, and for the crate at all.
        pub(super) fn version_with(function: &str) -> &'static str {
            match function {
                $($(stringify!($name) => $version,)?)+
                _ => "1.2",
            }
        }

        /// Each is `None` if the library lacks it, as one for OpenCL 1.2 does the newer ones.
        #[expect(non_snake_case)]
        pub(super) struct EntryPoints {
            $(pub $name: types::$type,)+
            _library: Library,
        }

        impl EntryPoints {
            /// # Safety
            ///
            /// `library` is OpenCL's.
            pub unsafe fn of(library: Library) -> Self {
                Self {
                    // SAFETY: OpenCL's function of that name has that type, and the library is kept.
                    $($name: unsafe { library.get(stringify!($name)) }.map_or(None, |found| *found),)+
                    _library: library,
                }
            }
        }
    };
}

// A function that OpenCL 1.2 lacks has the version that brought it.
entry_points! {
    clBuildProgram: clBuildProgram_t,
    clCreateBuffer: clCreateBuffer_t,
    clCreateCommandQueue: clCreateCommandQueue_t,
    clCreateContext: clCreateContext_t,
    clCreateImage: clCreateImage_t,
    clCreateKernel: clCreateKernel_t,
    clCreateProgramWithBinary: clCreateProgramWithBinary_t,
    clCreateProgramWithIL: clCreateProgramWithIL_t since "2.1",
    clCreateProgramWithSource: clCreateProgramWithSource_t,
    clCreateSampler: clCreateSampler_t,
    clCreateSubBuffer: clCreateSubBuffer_t,
    clCreateUserEvent: clCreateUserEvent_t,
    clEnqueueBarrierWithWaitList: clEnqueueBarrierWithWaitList_t,
    clEnqueueCopyBuffer: clEnqueueCopyBuffer_t,
    clEnqueueCopyBufferRect: clEnqueueCopyBufferRect_t,
    clEnqueueCopyImage: clEnqueueCopyImage_t,
    clEnqueueFillBuffer: clEnqueueFillBuffer_t,
    clEnqueueFillImage: clEnqueueFillImage_t,
    clEnqueueMapBuffer: clEnqueueMapBuffer_t,
    clEnqueueMarkerWithWaitList: clEnqueueMarkerWithWaitList_t,
    clEnqueueNDRangeKernel: clEnqueueNDRangeKernel_t,
    clEnqueueReadBuffer: clEnqueueReadBuffer_t,
    clEnqueueReadImage: clEnqueueReadImage_t,
    clEnqueueUnmapMemObject: clEnqueueUnmapMemObject_t,
    clEnqueueWriteBuffer: clEnqueueWriteBuffer_t,
    clEnqueueWriteImage: clEnqueueWriteImage_t,
    clFinish: clFinish_t,
    clFlush: clFlush_t,
    clGetCommandQueueInfo: clGetCommandQueueInfo_t,
    clGetContextInfo: clGetContextInfo_t,
    clGetDeviceIDs: clGetDeviceIDs_t,
    clGetDeviceInfo: clGetDeviceInfo_t,
    clGetEventInfo: clGetEventInfo_t,
    clGetEventProfilingInfo: clGetEventProfilingInfo_t,
    clGetExtensionFunctionAddressForPlatform: clGetExtensionFunctionAddressForPlatform_t,
    clGetKernelArgInfo: clGetKernelArgInfo_t,
    clGetKernelInfo: clGetKernelInfo_t,
    clGetKernelWorkGroupInfo: clGetKernelWorkGroupInfo_t,
    clGetMemObjectInfo: clGetMemObjectInfo_t,
    clGetPlatformIDs: clGetPlatformIDs_t,
    clGetPlatformInfo: clGetPlatformInfo_t,
    clGetProgramBuildInfo: clGetProgramBuildInfo_t,
    clGetProgramInfo: clGetProgramInfo_t,
    clGetSupportedImageFormats: clGetSupportedImageFormats_t,
    clReleaseCommandQueue: clReleaseCommandQueue_t,
    clReleaseContext: clReleaseContext_t,
    clReleaseEvent: clReleaseEvent_t,
    clReleaseKernel: clReleaseKernel_t,
    clReleaseMemObject: clReleaseMemObject_t,
    clReleaseProgram: clReleaseProgram_t,
    clReleaseSampler: clReleaseSampler_t,
    clRetainCommandQueue: clRetainCommandQueue_t,
    clRetainContext: clRetainContext_t,
    clRetainDevice: clRetainDevice_t,
    clRetainEvent: clRetainEvent_t,
    clRetainMemObject: clRetainMemObject_t,
    clSVMAlloc: clSVMAlloc_t since "2.0",
    clSVMFree: clSVMFree_t since "2.0",
    clSetKernelArg: clSetKernelArg_t,
    clSetMemObjectDestructorCallback: clSetMemObjectDestructorCallback_t,
    clSetUserEventStatus: clSetUserEventStatus_t,
    clWaitForEvents: clWaitForEvents_t,
}
