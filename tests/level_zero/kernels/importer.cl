// Builds only when linked with exporter.cl.
int seven(void);

kernel void add_seven(global int *values) { values[get_global_id(0)] += seven(); }
