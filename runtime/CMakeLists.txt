# Each layer uses only those before it.
cleave_add_folders(base driver topology ptx compile plan interpreter backend reduce exec api)
