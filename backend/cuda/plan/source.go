package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate"
)

// Source returns the CUDA that defines the kernel. It does not compile unless the kernel's members and shared memory
// are laid out as the launch assumes.
func (l *Launch) Source() string {
	return fmt.Sprintf(`%s
#include "base/launch.cuh"
#include "%s"

namespace warpvec {
using Entry = %s;
%sstatic_assert(sizeof(Entry) == %d, "the host and the kernel disagree on the parameter's size");
static_assert(decltype(Entry::kernel)::kSharedBytes == %d, "the host and the kernel disagree on shared memory");

extern "C" __global__ void __launch_bounds__(Entry::kThreads, Entry::kResidentBlocks)
    %s(const __grid_constant__ Entry entry) { entry.enter(); }
}
`, translate.Source(l.decls()...), l.header, l.typeName(), l.memberChecks(), len(l.Parameter), l.Grid.SharedBytes,
		l.Entry())
}

// cxxKinds holds the names of MemberKind in base/launch.cuh.
var cxxKinds = [...]string{
	objectMember: "kObject", pointerMember: "kPointer", indexMember: "kIndex", wordMember: "kWord", doubleMember: "kDouble",
}

// memberChecks returns a line of static assertions for each member that has a value.
func (l *Launch) memberChecks() string {
	var text strings.Builder
	paths := make([]string, len(l.members))
	for i, m := range l.members {
		path := m.name
		if m.parent != topLevel {
			path = paths[m.parent] + "." + path
		}
		if m.subscript != noSubscript {
			path += fmt.Sprintf("[%d]", m.subscript)
		}
		paths[i] = path

		switch m.kind {
		case scopeMember:
		case bytesMember:
			fmt.Fprintf(&text, "CHECK_BYTES(%s, %d, %d);\n", path, m.offset, m.size)
		default:
			fmt.Fprintf(&text, "CHECK_MEMBER(%s, %d, %d, %s);\n", path, m.offset, m.size, cxxKinds[m.kind])
		}
	}
	return text.String()
}

// Entry returns the kernel's name in a profiler: its template, and then its first few element types and operators.
func (l *Launch) Entry() string {
	const maxParts = 6
	parts := []string{"warpvec", l.template.name()}
	for _, decl := range l.decls() {
		if len(parts) < maxParts && !slices.Contains(parts, decl.Stem) {
			parts = append(parts, decl.Stem)
		}
	}
	return strings.Join(parts, "_")
}

// Describe names the kernel in an error.
func (l *Launch) Describe() string {
	text := "the kernel " + l.template.name()
	separator := " with operator "
	for _, operator := range l.operators {
		text += separator + operator.Stem
		separator = ", "
	}
	return text
}
