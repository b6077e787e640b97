/* A plugin for qemu-user that counts the instructions that a program with one thread executes, and writes the total
 * to the file that $COUNT_FILE names. Debian does not package qemu-plugin.h, so this declares what it uses. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef uint64_t PluginId;
typedef struct Block Block;
enum { ADD_TO_COUNTER };

void qemu_plugin_register_vcpu_tb_trans_cb(PluginId id, void (*translated)(PluginId id, Block *block));
void qemu_plugin_register_vcpu_tb_exec_inline(Block *block, int operation, void *counter, uint64_t amount);
void qemu_plugin_register_atexit_cb(PluginId id, void (*finished)(PluginId id, void *data), void *data);
size_t qemu_plugin_tb_n_insns(const Block *block);

const int qemu_plugin_version = 1;
static uint64_t total;

static void translated(PluginId id, Block *block) {
  (void)id;
  qemu_plugin_register_vcpu_tb_exec_inline(block, ADD_TO_COUNTER, &total, qemu_plugin_tb_n_insns(block));
}

static void finished(PluginId id, void *file) {
  (void)id;
  fprintf(file, "%" PRIu64 "\n", total);
  fclose(file);
}

int qemu_plugin_install(PluginId id, const void *info, int argument_count, char **arguments) {
  (void)info, (void)argument_count, (void)arguments;
  const char *path = getenv("COUNT_FILE");
  FILE *file = path ? fopen(path, "w") : NULL;
  if (!file) return 1;
  qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
  qemu_plugin_register_atexit_cb(id, finished, file);
  return 0;
}
