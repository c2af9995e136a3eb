//go:build cgo && linux && (amd64 || arm64)

package dl

/*
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static sighandler_t leave_handler(int number, sighandler_t handler) { return SIG_DFL; }

// Rewrites the library's entry for signal in its global offset table, so that its calls go to leave_handler.
static void redirect_signal(uintptr_t library) {
	struct link_map* map;
	if (dlinfo((void*)library, RTLD_DI_LINKMAP, &map)) return;
	uintptr_t table[DT_NUM] = {0};
	for (const Elf64_Dyn* entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag < DT_NUM) table[entry->d_tag] = entry->d_un.d_ptr;

	const Elf64_Rela* imports = (const Elf64_Rela*)table[DT_JMPREL];
	const Elf64_Sym* symbols = (const Elf64_Sym*)table[DT_SYMTAB];
	for (size_t i = 0; i < table[DT_PLTRELSZ] / sizeof *imports; i++) {
		if (strcmp((const char*)table[DT_STRTAB] + symbols[ELF64_R_SYM(imports[i].r_info)].st_name, "signal")) continue;
		uintptr_t entry = map->l_addr + imports[i].r_offset;
		uintptr_t page = sysconf(_SC_PAGESIZE);
		if (!mprotect((void*)(entry & -page), page, PROT_READ | PROT_WRITE)) *(void**)entry = (void*)leave_handler;
	}
}

typedef struct { struct sigaction of[NSIG]; } handlers;

static void save_handlers(handlers* saved) {
	for (int number = 1; number < NSIG; number++) sigaction(number, NULL, &saved->of[number]);
}

static void restore_handlers(const handlers* saved) {
	for (int number = 1; number < NSIG; number++) sigaction(number, &saved->of[number], NULL);
}
*/
import "C"

// DenySignals makes the library's calls of C's signal do nothing, so that Go keeps its handlers.
func (l Library) DenySignals() { C.redirect_signal(C.uintptr_t(l)) }

// KeepSignalHandlers calls f, and then undoes what any library has done to the handlers of signals meanwhile.
func KeepSignalHandlers(f func()) {
	saved := new(C.handlers)
	C.save_handlers(saved)
	defer C.restore_handlers(saved)
	f()
}
