// The function that importer.cl needs.
int seven(void) { return 7; }
