/* GNU ld sorts a section named .pdata, even with -r, and without its relocations. */
SECTIONS { .pdata$w 0 : { *(.pdata .pdata.*) } } INSERT AFTER .xdata
