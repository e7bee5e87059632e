cleave_add_layer(ranks
    SOURCES collective.c journal.c letter.c sharing.c team.c
    USES cleave_base)
