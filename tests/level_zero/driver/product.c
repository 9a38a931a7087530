/* What differs between Intel's products. The device is Data Center Max unless a switch says otherwise. */
#include "command.h"

void product_describe(ze_device_properties_t *out) {
    ze_device_ip_version_ext_t *ip = chained(out->pNext, ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT);
    if (switches.lunar_lake)
        out->flags |= ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
    if (switches.lunar_lake && ip)
        ip->ipVersion = 20 << 22 | 4 << 14;
    if (switches.xe3p && ip)
        ip->ipVersion = 35 << 22 | 10 << 14;
    if (switches.npu)
        out->timestampValidBits = out->kernelTimestampValidBits = 0;
}

bool product_flushes(const struct command *command) {
    const struct signal *signal = command->signal;
    if (!switches.lunar_lake || !signal)
        return false;
    /* A kernel signals a counter by itself. Any other signal with a scope takes a flush. */
    return signal->counter_based ? !command_is_work(command) && signal->scope & ZE_EVENT_SCOPE_FLAG_HOST
                                 : signal->scope != 0;
}

bool product_drains(const struct command *command) {
    if (command->action == WRITE_TIMESTAMP || command->is_barrier)
        return true;
    /* A kernel signals its own event as it ends. Only a plain event with no scope is otherwise just stored to. */
    const struct signal *signal = command->action == RESET_EVENT ? command->reset : command->signal;
    return command_is_work(command) ? product_flushes(command)
                                    : signal && (signal->scope || signal->has_timestamps);
}
