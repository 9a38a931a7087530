kernel void chat(global int *values) {
    if (get_global_id(0) == 0)
        printf("from the device\n");
}
