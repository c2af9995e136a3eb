package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate/cxx"
)

// StructOf returns the struct with these fields, laid out as Go does it.
func StructOf(fields ...Field) *Type {
	t := Type{Kind: Struct, Align: 1, Fields: slices.Clone(fields)}
	names := cxx.Names{}
	var spelled []string
	for i := range t.Fields {
		field := &t.Fields[i]
		field.Offset = AlignUp(t.Size, field.Type.Align)
		field.Member = ""
		if field.Type.Size > 0 {
			field.Member = memberName(field.Name, names)
		}
		t.Size = field.Offset + field.Type.Size
		t.Align = max(t.Align, field.Type.Align)
		t.Holds |= field.Type.Holds
		if field.Type.Holds&Unknown != 0 {
			t.Problem = cmp.Or(t.Problem, field.Type.Problem)
		}
		for _, decl := range field.Type.References {
			if !slices.Contains(t.References, decl) {
				t.References = append(t.References, decl)
			}
		}
		spelled = append(spelled, fmt.Sprint(field.Name, field.Embedded, field.Type.ID))
	}
	t.ID = "struct{" + strings.Join(spelled, ";") + "}"
	if t.Size > 0 && fields[len(fields)-1].Type.Size == 0 {
		t.Size++ // Go pads a last field of size zero, so that its address stays inside the struct.
	}
	t.Size = AlignUp(t.Size, t.Align)
	if t.Holds&Unknown == 0 && t.Size > 0 {
		t.Decl = declareStruct(&t)
	}
	return finish(t)
}

func memberName(name string, names cxx.Names) string {
	// Kernels refer to the fields of iter.Pair and iter.Triple by name, so those names are kept.
	if (name == "First" || name == "Second" || name == "Third") && names[name] == 0 {
		names[name]++
		return name
	}
	return names.User(name)
}

// Member is a field of a C++ struct: a field of the Go struct, or padding.
type Member struct {
	Field   int // An index in Fields, if Padding is zero.
	Padding int // In bytes.
}

// Members returns the fields of the C++ type of the struct t, in order.
func (t *Type) Members() []Member {
	var members []Member
	end := 0
	padTo := func(offset int) {
		if offset > end {
			members = append(members, Member{Padding: offset - end})
		}
	}
	for i, field := range t.Fields {
		if field.Member != "" {
			padTo(field.Offset)
			members = append(members, Member{Field: i})
			end = field.Offset + field.Type.Size
		}
	}
	padTo(t.Size)
	return members
}

// declareStruct returns the C++ struct for t, with a static assertion that its size and offsets are Go's.
func declareStruct(t *Type) *cxx.Decl {
	var body, checks strings.Builder
	var deps []*cxx.Decl
	stem := "struct"
	for i, member := range t.Members() {
		if member.Padding > 0 {
			fmt.Fprintf(&body, "  uint8 padding%d[%d];\n", i, member.Padding)
			continue
		}
		field := t.Fields[member.Field]
		fmt.Fprintf(&body, "  %s %s;\n", field.Type.Decl.Short, field.Member)
		if field.Offset > 0 {
			fmt.Fprintf(&checks, " && GO_OFFSET(%s, %s) == %d", cxx.Self, field.Member, field.Offset)
		}
		deps = append(deps, field.Type.Decl)
		if len(deps) <= 3 { // The first few fields make the name recognisable.
			stem += "_" + field.Member
		}
	}
	text := fmt.Sprintf("struct alignas(%d) %s {\n%s};\nstatic_assert(sizeof(%[2]s) == %[4]d%s);\n",
		t.Align, cxx.Self, &body, t.Size, &checks)
	return cxx.Define(stem, text, deps...)
}
