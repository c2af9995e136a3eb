package cxx

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Identifier makes any text into a short run of ASCII letters, digits and inner underscores that starts with a
// letter. It is the only way by which a user's text reaches C++. Different texts may give the same result.
func Identifier(text string) string {
	const limit = 40
	var b strings.Builder
	for _, r := range text {
		switch {
		case b.Len() >= limit:
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9' && b.Len() > 0:
			b.WriteRune(r)
		case r > '~':
			fmt.Fprintf(&b, "u%04x", r)
		case b.Len() > 0 && !strings.HasSuffix(b.String(), "_"):
			b.WriteByte('_')
		}
	}
	return cmp.Or(strings.TrimSuffix(b.String(), "_"), "v")
}

// Names hands out identifiers that differ from one another and from every keyword, macro and name of the prelude.
type Names map[string]int

// User returns an identifier for a name from Go source: x_ for the first x, then x_v2, x_v3 and so on. Without the v, a
// second M_PI would become M_PI_2, which is a macro.
func (n Names) User(name string) string {
	stem := Identifier(name) + "_"
	n[stem]++
	if n[stem] > 1 {
		return stem + "v" + strconv.Itoa(n[stem])
	}
	return stem
}

// Fresh returns an identifier for something that has no name in Go: t1, t2 and so on for the stem t.
func (n Names) Fresh(stem string) string {
	n[stem]++
	return stem + strconv.Itoa(n[stem])
}
