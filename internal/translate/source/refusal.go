package source

import (
	"fmt"
	"go/token"

	"github.com/warpvec/warpvec/internal/errs"
)

// Refusal is the error for something that cannot be translated.
type Refusal struct {
	Position  token.Position
	Construct string // What cannot be translated.
	Advice    string // What to do instead.
}

func (r *Refusal) Error() string {
	if r.Position.Filename == "" {
		return fmt.Sprintf("%v: %s; %s", errs.Untranslatable, r.Construct, r.Advice)
	}
	return fmt.Sprintf("%s:%d: %v: %s; %s", r.Position.Filename, r.Position.Line, errs.Untranslatable, r.Construct, r.Advice)
}

func (r *Refusal) Unwrap() error { return errs.Untranslatable }

// Refuse returns a Refusal at pos. The format and its arguments describe the construct.
func Refuse(pos token.Pos, advice, format string, args ...any) *Refusal {
	return &Refusal{Position(pos), fmt.Sprintf(format, args...), advice}
}

// fileSet holds every parsed file, so that a token.Pos means the same everywhere.
var fileSet = token.NewFileSet()

// Position returns the file and line of pos.
func Position(pos token.Pos) token.Position { return fileSet.PositionFor(pos, false) }

// RegisterAdvice is the advice for a package whose source is not known.
const RegisterAdvice = "if the package is yours, add to it `//go:embed *.go`, `var source embed.FS` and " +
	"`func init() { ops.Register(source) }`"
