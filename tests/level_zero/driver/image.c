/* Images, stored row after row. They can be copied, but not passed to kernels. */
#include "list.h"
#include "memory.h"

struct _ze_image_handle_t {
    struct object object;
    char *pixels;
    size_t pixel_size;
    ze_image_region_t whole;
};

static const uint8_t pixel_sizes[] = {
    [ZE_IMAGE_FORMAT_LAYOUT_8] = 1,
    [ZE_IMAGE_FORMAT_LAYOUT_8_8] = 2,
    [ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8] = 4,
    [ZE_IMAGE_FORMAT_LAYOUT_16] = 2,
    [ZE_IMAGE_FORMAT_LAYOUT_16_16] = 4,
    [ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16] = 8,
    [ZE_IMAGE_FORMAT_LAYOUT_32] = 4,
    [ZE_IMAGE_FORMAT_LAYOUT_32_32] = 8,
    [ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32] = 16,
};

ze_result_t zeImageCreate(ze_context_handle_t context, ze_device_handle_t device, const ze_image_desc_t *desc,
                          ze_image_handle_t *out) {
    ENTER;
    LIVE(CONTEXT, context);
    LIVE(DEVICE, device);
    REQUIRE(desc->format.layout < COUNT(pixel_sizes) && pixel_sizes[desc->format.layout] &&
                !desc->arraylevels,
            UNSUPPORTED_IMAGE_FORMAT, "packed formats and image arrays are not implemented");
    ze_image_handle_t image = *out = object_new(IMAGE, sizeof *image);
    image->pixel_size = pixel_sizes[desc->format.layout];
    image->whole = (ze_image_region_t){0, 0, 0, desc->width, MAX(desc->height, 1), MAX(desc->depth, 1)};
    image->pixels = calloc(desc->width * image->whole.height * image->whole.depth, image->pixel_size);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeImageDestroy(ze_image_handle_t image) {
    ENTER;
    LIVE(IMAGE, image);
    memory_retire(image->pixels);
    object_destroy(IMAGE, image);
    return ZE_RESULT_SUCCESS;
}

/* One end of a copy: part of an image, or memory that takes its shape from the other end. */
struct end {
    ze_image_handle_t image;
    const ze_image_region_t *region;
    const void *memory;
    size_t row_pitch, slice_pitch;
};

static ze_result_t check_image(struct end *end) {
    if (end->memory)
        return ZE_RESULT_SUCCESS;
    LIVE(IMAGE, end->image);
    const ze_image_region_t *whole = &end->image->whole, *part = end->region = end->region ?: whole;
    REQUIRE(part->originX + part->width <= whole->width && part->originY + part->height <= whole->height &&
                part->originZ + part->depth <= whole->depth,
            INVALID_ARGUMENT, "the region is outside the image");
    return ZE_RESULT_SUCCESS;
}

static struct box box_of(const struct end *end, size_t width, size_t height) {
    if (end->memory) {
        size_t row = end->row_pitch ?: width;
        return (struct box){(char *)end->memory, row, end->slice_pitch ?: row * height,
                            memory_kind(end->memory)};
    }
    size_t pixel = end->image->pixel_size, row = end->image->whole.width * pixel;
    size_t slice = row * end->image->whole.height;
    size_t offset = end->region->originX * pixel + end->region->originY * row + end->region->originZ * slice;
    return (struct box){end->image->pixels + offset, row, slice, "image"};
}

static ze_result_t append_copy(ze_command_list_handle_t list, struct end to, struct end from,
                               EVENT_PARAMETERS) {
    TRY(check_image(&to));
    TRY(check_image(&from));
    const struct end *shaped = from.memory ? &to : &from;
    const ze_image_region_t *shape = shaped->region;
    size_t width = shape->width * shaped->image->pixel_size;
    REQUIRE(to.memory || (to.region->width * to.image->pixel_size == width &&
                          to.region->height == shape->height && to.region->depth == shape->depth),
            INVALID_ARGUMENT, "the regions differ in size");
    struct command *command = command_new(COPY);
    command->copy =
        (__typeof__(command->copy)){box_of(&to, width, shape->height), box_of(&from, width, shape->height),
                                    width, shape->height, shape->depth};
    return list_append(list, command, EVENTS);
}

ze_result_t zeCommandListAppendImageCopy(ze_command_list_handle_t list, ze_image_handle_t to,
                                         ze_image_handle_t from, EVENT_PARAMETERS) {
    ENTER;
    return append_copy(list, (struct end){to}, (struct end){from}, EVENTS);
}

ze_result_t zeCommandListAppendImageCopyRegion(ze_command_list_handle_t list, ze_image_handle_t to,
                                               ze_image_handle_t from, const ze_image_region_t *to_region,
                                               const ze_image_region_t *from_region, EVENT_PARAMETERS) {
    ENTER;
    return append_copy(list, (struct end){to, to_region}, (struct end){from, from_region}, EVENTS);
}

ze_result_t zeCommandListAppendImageCopyToMemory(ze_command_list_handle_t list, void *to,
                                                 ze_image_handle_t from, const ze_image_region_t *region,
                                                 EVENT_PARAMETERS) {
    ENTER;
    return append_copy(list, (struct end){.memory = to}, (struct end){from, region}, EVENTS);
}

ze_result_t zeCommandListAppendImageCopyFromMemory(ze_command_list_handle_t list, ze_image_handle_t to,
                                                   const void *from, const ze_image_region_t *region,
                                                   EVENT_PARAMETERS) {
    ENTER;
    return append_copy(list, (struct end){to, region}, (struct end){.memory = from}, EVENTS);
}

ze_result_t zeCommandListAppendImageCopyToMemoryExt(ze_command_list_handle_t list, void *to,
                                                    ze_image_handle_t from, const ze_image_region_t *region,
                                                    uint32_t row_pitch, uint32_t slice_pitch,
                                                    EVENT_PARAMETERS) {
    ENTER;
    return append_copy(list, (struct end){.memory = to, row_pitch, slice_pitch}, (struct end){from, region},
                       EVENTS);
}

ze_result_t zeCommandListAppendImageCopyFromMemoryExt(ze_command_list_handle_t list, ze_image_handle_t to,
                                                      const void *from, const ze_image_region_t *region,
                                                      uint32_t row_pitch, uint32_t slice_pitch,
                                                      EVENT_PARAMETERS) {
    ENTER;
    return append_copy(list, (struct end){to, region}, (struct end){.memory = from, row_pitch, slice_pitch},
                       EVENTS);
}
