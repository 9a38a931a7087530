"""Renders a zoom into the Mandelbrot set. It is slow on purpose: docs/tutorial.md finds out why."""

import zlib

import numpy as np
import pyopencl as cl

SIZE = 512
FRAMES = 100
SOURCE = """
kernel void mandelbrot(global uchar *image, float scale) {
    int x = get_global_id(0), y = get_global_id(1), size = get_global_size(0);
    float2 c = (float2)(-0.745f, 0.186f) + scale * ((float2)(x, y) / size - 0.5f), z = 0;
    uchar steps = 0;
    for (; steps < 16 && dot(z, z) < 4; steps++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    image[y * size + x] = steps;
}
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
mandelbrot = cl.Program(context, SOURCE).build().mandelbrot
frame = np.empty((SIZE, SIZE), np.uint8)
image = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, frame.nbytes)

checksum = 0
for index in range(FRAMES):
    mandelbrot(queue, (SIZE, SIZE), None, image, np.float32(4 * 0.98**index))
    for row in range(SIZE):
        cl.enqueue_copy(queue, frame[row], image, src_offset=row * SIZE)
    checksum = zlib.crc32(frame, checksum)
print(f"{FRAMES} frames, checksum {checksum:08x}")
