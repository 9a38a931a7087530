/* Offloads one loop three times, and checks that it ran on a device. */
#include <omp.h>
#include <stdio.h>

int main(void) {
    int values[64] = {0}, on_host = 1;
    for (int round = 0; round < 3; round++) {
#pragma omp target teams distribute parallel for map(tofrom : values, on_host)
        for (int i = 0; i < 64; i++) {
            values[i] += i;
            if (i == 0)
                on_host = omp_is_initial_device();
        }
    }
    printf("result %d\n", values[63]);
    return on_host || values[63] != 189;
}
