package source

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/errs"
	"github.com/warpvec/warpvec/internal/translate/bundle"
)

// Refusal is the error for something that cannot be translated.
type Refusal struct {
	Position  token.Position
	Construct string // What cannot be translated.
	Advice    string // What to do instead.
	Calls     []Call // The calls that lead from the operator to the construct, the outermost first.
}

// Call is a call of the named function.
type Call struct {
	Name string
	Pos  token.Pos
}

func (r *Refusal) Error() string {
	var text strings.Builder
	if r.Position.Filename != "" {
		fmt.Fprintf(&text, "%s:%d: ", r.Position.Filename, r.Position.Line)
	}
	fmt.Fprintf(&text, "%v: %s; %s", errs.Untranslatable, r.Construct, r.Advice)
	for _, call := range slices.Backward(slices.Compact(slices.Clone(r.Calls))) {
		fmt.Fprintf(&text, "\n\tin %s, called at %s", call.Name, Line(call.Pos))
	}
	return text.String()
}

// AdviseAgainst replaces the advice of a refusal inside a library's function, which the user cannot rewrite.
func (r *Refusal) AdviseAgainst(function string) {
	advice := "call " + function + " outside the operator, or write what you need of it yourself"
	switch {
	case strings.Contains(r.Advice, bundle.Regenerate):
	case strings.Contains(r.Advice, GenerateAdvice):
		r.Advice = bundle.Regenerate + " if the files are out of date; otherwise " + advice
	default:
		r.Advice = advice
	}
}

func (r *Refusal) Unwrap() error { return errs.Untranslatable }

// Refuse returns a Refusal at pos. The format and its arguments describe the construct.
func Refuse(pos token.Pos, advice, format string, args ...any) *Refusal {
	return refuseAt(Position(pos), advice, format, args...)
}

func refuseAt(position token.Position, advice, format string, args ...any) *Refusal {
	return &Refusal{Position: position, Construct: fmt.Sprintf(format, args...), Advice: advice}
}

// fileSet holds every parsed file, so that a token.Pos means the same everywhere.
var fileSet = token.NewFileSet()

// Position returns the file and line of pos.
func Position(pos token.Pos) token.Position { return fileSet.PositionFor(pos, false) }

// Line returns the file and line of pos as text.
func Line(pos token.Pos) string {
	position := Position(pos)
	return fmt.Sprintf("%s:%d", position.Filename, position.Line)
}

// GenerateAdvice is the advice for something that "warpvec generate" would supply.
const GenerateAdvice = "add the line `//go:generate go tool warpvec generate` to the operator's package, and run go generate"

// RegisterAdvice is the advice for a package whose source is not known.
const RegisterAdvice = "if the package is yours, add to it `//go:embed *.go`, `var source embed.FS` and " +
	"`func init() { ops.Register(source) }`"
