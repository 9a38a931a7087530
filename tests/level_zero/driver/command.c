/* The lifetime of commands and of what they hold. */
#include "command.h"

struct command *command_new(enum action action) {
    struct command *command = calloc(1, sizeof *command);
    command->action = action;
    command->call = current_call;
    command->references = 1;
    return command;
}

bool command_is_work(const struct command *command) { return command->action <= FILL; }

void command_set_waits(struct command *command, uint32_t count, ze_event_handle_t *events) {
    while (command->wait_count)
        signal_release(command->waits[--command->wait_count]);
    free(command->waits);
    free(command->wait_events);
    command->waits = count ? calloc(count, sizeof *command->waits) : NULL;
    command->wait_events = count ? memcpy(calloc(count, sizeof *events), events, count * sizeof *events) : NULL;
    for (; command->wait_count < count; command->wait_count++)
        command->waits[command->wait_count] = signal_retain(events[command->wait_count]->signal);
}

struct command *command_copy(const struct command *original) {
    struct command *command = memcpy(malloc(sizeof *command), original, sizeof *command);
    command->references = 1;
    command->in_flight = command->wait_count = command->implied_waits = command->chains = 0;
    command->waits = NULL;
    command->wait_events = NULL;
    command->signal = NULL;
    if (command->action == LAUNCH)
        command->launch = launch_copy(&original->launch);
    if (command->action == RESET_EVENT)
        signal_retain(command->reset);
    if (command->action == QUERY_TIMESTAMPS) {
        command->queries.signals = calloc(command->queries.count, sizeof *command->queries.signals);
        for (uint32_t i = 0; i < command->queries.count; i++)
            command->queries.signals[i] = signal_retain(original->queries.signals[i]);
    }
    return command;
}

void command_release(struct command *command) {
    if (--command->references)
        return;
    if (command->action == LAUNCH)
        launch_free(&command->launch);
    if (command->action == RESET_EVENT)
        signal_release(command->reset);
    if (command->action == QUERY_TIMESTAMPS) {
        for (uint32_t i = 0; i < command->queries.count; i++)
            signal_release(command->queries.signals[i]);
        free(command->queries.signals);
    }
    command_set_waits(command, 0, NULL);
    signal_release(command->signal);
    free(command);
}

void sequence_add(struct sequence *sequence, struct command *command) {
    sequence->commands = reallocarray(sequence->commands, sequence->count + 1, sizeof command);
    sequence->commands[sequence->count++] = command;
    command->references++;
}

void sequence_clear(struct sequence *sequence) {
    for (size_t i = 0; i < sequence->count; i++)
        command_release(sequence->commands[i]);
    free(sequence->commands);
    *sequence = (struct sequence){0};
}
