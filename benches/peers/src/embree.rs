//! Embree 4, through the few of its functions that are needed.

use crate::soup::{Hits, Mode, Rays, SIDE, Soup};
use std::ffi::{c_char, c_void};
use std::ptr::null;

type Handle = *mut c_void;

const TRIANGLE_GEOMETRY: u32 = 0;
const INDEX_BUFFER: u32 = 0;
const VERTEX_BUFFER: u32 = 1;
const UINT3: u32 = 0x5003;
const FLOAT3: u32 = 0x9003;
const HIGH_QUALITY: u32 = 2;
const ONLY_TRIANGLES: u32 = 1 << 1;
const COHERENT: u32 = 1 << 16;

/// `RTCIntersectArguments`.
#[repr(C)]
struct Arguments {
    flags: u32,
    features: u32,
    callbacks: [*const c_void; 3],
    min_width: f32,
}

/// `RTCRayHit` and its packets of `N`.
#[repr(C, align(64))]
struct Packet<const N: usize> {
    origin: [[f32; N]; 3],
    near: [f32; N],
    direction: [[f32; N]; 3],
    time: [f32; N],
    far: [f32; N],
    mask: [u32; N],
    id_and_flags: [[u32; N]; 2],
    normal_and_uv: [[f32; N]; 5],
    triangle: [u32; N],
    /// The geometry, and room for the instances of any build of Embree that nests up to 8.
    owners: [[u32; N]; 17],
}

#[repr(C, align(64))]
struct Valid([i32; 16]);

#[link(name = "embree4")]
unsafe extern "C" {
    fn rtcNewDevice(config: *const c_char) -> Handle;
    fn rtcGetDeviceError(device: Handle) -> u32;
    fn rtcNewScene(device: Handle) -> Handle;
    fn rtcSetSceneBuildQuality(scene: Handle, quality: u32);
    fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    fn rtcSetNewGeometryBuffer(
        geometry: Handle,
        kind: u32,
        slot: u32,
        format: u32,
        stride: usize,
        count: usize,
    ) -> *mut c_void;
    fn rtcCommitGeometry(geometry: Handle);
    fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    fn rtcReleaseGeometry(geometry: Handle);
    fn rtcCommitScene(scene: Handle);
    fn rtcReleaseScene(scene: Handle);
    fn rtcReleaseDevice(device: Handle);
    fn rtcIntersect1(scene: Handle, ray: *mut c_void, arguments: *const Arguments);
    fn rtcIntersect4(valid: &Valid, scene: Handle, rays: *mut c_void, arguments: *const Arguments);
    fn rtcIntersect8(valid: &Valid, scene: Handle, rays: *mut c_void, arguments: *const Arguments);
    fn rtcIntersect16(valid: &Valid, scene: Handle, rays: *mut c_void, arguments: *const Arguments);
}

/// One flat scene of the highest quality, which is Embree's fastest to trace.
pub struct Embree {
    device: Handle,
    scene: Handle,
}

impl Embree {
    pub fn new(soup: &Soup) -> Self {
        let (corners, count) = (soup.triangles.as_flattened(), soup.triangles.len());
        let indices: Vec<u32> = (0..corners.len() as u32).collect();
        // SAFETY: the calls follow Embree's order of making, filling and committing, and each buffer
        // is checked and then filled with exactly the bytes that were asked for.
        unsafe {
            let device = rtcNewDevice(c"threads=1,frequency_level=simd512".as_ptr());
            assert!(!device.is_null(), "Embree does not start");
            let (scene, mesh) = (rtcNewScene(device), rtcNewGeometry(device, TRIANGLE_GEOMETRY));
            rtcSetSceneBuildQuality(scene, HIGH_QUALITY);
            let vertices = rtcSetNewGeometryBuffer(mesh, VERTEX_BUFFER, 0, FLOAT3, 12, 3 * count);
            let faces = rtcSetNewGeometryBuffer(mesh, INDEX_BUFFER, 0, UINT3, 12, count);
            assert!(!vertices.is_null() && !faces.is_null(), "Embree has no memory");
            vertices.cast::<[f32; 3]>().copy_from(corners.as_ptr(), corners.len());
            faces.cast::<u32>().copy_from(indices.as_ptr(), indices.len());
            rtcCommitGeometry(mesh);
            rtcAttachGeometry(scene, mesh);
            rtcReleaseGeometry(mesh);
            rtcCommitScene(scene);
            assert_eq!(rtcGetDeviceError(device), 0, "Embree failed");
            Self { device, scene }
        }
    }

    /// Single rays, and each size of packet with and without the hint that rays are coherent.
    pub fn list_modes(&self) -> Vec<Mode<'_>> {
        let mut modes = vec![self.build_mode::<1, 1>(0)];
        for flags in [0, COHERENT] {
            modes.extend([
                self.build_mode::<4, 2>(flags),
                self.build_mode::<8, 4>(flags),
                self.build_mode::<16, 4>(flags),
            ]);
        }
        modes
    }

    fn build_mode<const N: usize, const WIDE: usize>(&self, flags: u32) -> Mode<'_> {
        let name = format!("{N} at a time{}", if flags == COHERENT { ", coherent" } else { "" });
        Mode { name, cast: Box::new(move |rays, hits| self.cast::<N, WIDE>(flags, rays, hits)) }
    }

    fn cast<const N: usize, const WIDE: usize>(&self, flags: u32, rays: &Rays, hits: &mut Hits) {
        let arguments =
            Arguments { flags, features: ONLY_TRIANGLES, callbacks: [null(); 3], min_width: 0.0 };
        let valid = Valid([-1; 16]);
        let offsets: [_; N] =
            std::array::from_fn(|lane| rays.origin(lane % WIDE, lane / WIDE) - rays.origin(0, 0));
        let offsets = [0, 1, 2].map(|axis| offsets.map(|offset| offset[axis]));
        let mut packet = Packet {
            origin: [[0.0; N]; 3],
            near: [0.0; N],
            direction: rays.direction.to_array().map(|component| [component; N]),
            time: [0.0; N],
            far: [0.0; N],
            mask: [u32::MAX; N],
            id_and_flags: [[0; N]; 2],
            normal_and_uv: [[0.0; N]; 5],
            triangle: [0; N],
            owners: [[u32::MAX; N]; 17],
        };
        for row in (0..SIDE).step_by(N / WIDE) {
            for column in (0..SIDE).step_by(WIDE) {
                let corner = rays.origin(column, row);
                for (axis, origin) in packet.origin.iter_mut().enumerate() {
                    *origin = offsets[axis].map(|offset| offset + corner[axis]);
                }
                (packet.far, packet.triangle) = ([f32::INFINITY; N], [u32::MAX; N]);
                packet.owners[0] = [u32::MAX; N];
                let packet_pointer = (&raw mut packet).cast();
                // SAFETY: the scene is committed, and the packet has the layout, the alignment and at
                // least the size that the function for `N` rays expects.
                unsafe {
                    match N {
                        1 => rtcIntersect1(self.scene, packet_pointer, &arguments),
                        4 => rtcIntersect4(&valid, self.scene, packet_pointer, &arguments),
                        8 => rtcIntersect8(&valid, self.scene, packet_pointer, &arguments),
                        _ => rtcIntersect16(&valid, self.scene, packet_pointer, &arguments),
                    }
                }
                packet.triangle.iter().for_each(|&triangle| hits.record_hit(triangle));
            }
        }
    }
}

impl Drop for Embree {
    fn drop(&mut self) {
        // SAFETY: both were made in `new`, and are released once.
        unsafe {
            rtcReleaseScene(self.scene);
            rtcReleaseDevice(self.device);
        }
    }
}
