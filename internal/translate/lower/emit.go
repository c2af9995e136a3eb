package lower

import (
	"fmt"
	"strings"
)

func (f *function) emit(format string, args ...any) {
	f.lines = append(f.lines, fmt.Sprintf(format, args...))
}

// collect calls write in a new scope, and returns the lines that it emits instead of adding them to the function.
func (f *function) collect(write func()) []string {
	outerLines, outerScope := f.lines, f.scope
	f.lines = nil
	f.scope++
	write()
	collected := f.lines
	f.lines, f.scope = outerLines, outerScope
	return collected
}

// block emits head, and then between braces whatever write emits.
func (f *function) block(head string, write func()) { f.braces(head, f.collect(write)) }

// braces emits head and then body between braces. An else goes on the line of the closing brace before it.
func (f *function) braces(head string, body []string) {
	head = strings.TrimSpace(head + " {")
	if last := len(f.lines) - 1; strings.HasPrefix(head, "else ") && f.lines[last] == "}" {
		f.lines = f.lines[:last]
		head = "} " + head
	}
	f.lines = append(f.lines, head)
	f.lines = append(f.lines, indent(body)...)
	f.lines = append(f.lines, "}")
}

func indent(lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = "  " + line
	}
	return indented
}
