/* An object as bytes that a program can keep, and load on another day.
 *
 * They are the object model itself, so they need no reader for each format, and are of use only to the release that
 * wrote them, on a processor like the one that it ran on. A checksum finds damage. Both functions raise their errors on
 * the trap of the object's arena. */
#ifndef BELAY_JIT_CACHE_H
#define BELAY_JIT_CACHE_H

#include "section/object.h"

String cache_save(const Object *object);

/* Fills an object that has no sections, and sets the `maps` of the options that it is to have. It then points into the
 * bytes. */
void cache_restore(Object *object, Options *options, String bytes);

#endif
