package cuda

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/translate"
)

// class is a C++ type expression. Every call builds one to find its kernel, but only a compilation needs the
// text, so it is kept as tokens.
type class struct {
	tokens []token
	decls  []*translate.Decl // One for each declToken.
}

// token has its kind in the low bits, and above them a template's number, a constant or a declaration's address.
type token uint64

const (
	declToken token = iota // Declarations are interned for good, and their addresses are aligned.
	openToken
	closeToken
	constantToken

	kindBits = 2
)

var templateNames []string

// template returns the token that starts the arguments of a template in the kernels' headers.
func template(name string) token {
	templateNames = append(templateNames, name)
	return token(len(templateNames)-1)<<kindBits | openToken
}

func (t token) name() string { return templateNames[t>>kindBits] }

func (c *class) reset()              { c.tokens, c.decls = c.tokens[:0], c.decls[:0] }
func (c *class) open(template token) { c.tokens = append(c.tokens, template) }
func (c *class) close()              { c.tokens = append(c.tokens, closeToken) }

func (c *class) constants(values ...int) {
	for _, value := range values {
		c.tokens = append(c.tokens, token(value)<<kindBits|constantToken)
	}
}

func (c *class) declared(decl *translate.Decl) {
	c.tokens, c.decls = append(c.tokens, token(reflect.ValueOf(decl).Pointer())), append(c.decls, decl)
}

// key is equal for equal classes within this process.
func (c *class) key() []byte { return memory.Bytes(c.tokens) }

func (c *class) String() string {
	var text strings.Builder
	decls, previous := c.decls, openToken
	for _, t := range c.tokens {
		kind := t & (1<<kindBits - 1)
		if previous != openToken && kind != closeToken {
			text.WriteString(", ")
		}
		switch previous = kind; kind {
		case declToken:
			text.WriteString(decls[0].Name)
			decls = decls[1:]
		case openToken:
			text.WriteString(t.name() + "<")
		case closeToken:
			text.WriteString(">")
		case constantToken:
			text.WriteString(strconv.Itoa(int(t >> kindBits)))
		}
	}
	return text.String()
}
