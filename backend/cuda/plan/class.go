package plan

import (
	"strconv"
	"strings"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/translate"
)

// class is a C++ type expression. Every call builds one to find its kernel, but only a compilation needs the
// text, so it is kept as tokens.
type class struct {
	tokens []token // The first stands for the target, since that decides the code too.
}

// token has its kind in the low bits, and above them a constant, or the number of a template or a declaration.
type token uint64

const (
	declToken token = iota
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

func (t token) kind() token           { return t & (1<<kindBits - 1) }
func (t token) name() string          { return templateNames[t>>kindBits] }
func (t token) decl() *translate.Decl { return translate.Numbered(int(t >> kindBits)) }

func (c *class) reset(target nvrtc.Target) {
	c.tokens = c.tokens[:0]
	c.constants(2*target.Architecture + oneIf(target.Portable))
}

func (c *class) open(template token) { c.tokens = append(c.tokens, template) }
func (c *class) close()              { c.tokens = append(c.tokens, closeToken) }

func (c *class) constants(values ...int) {
	for _, value := range values {
		c.tokens = append(c.tokens, token(value)<<kindBits|constantToken)
	}
}

func (c *class) declared(decl *translate.Decl) {
	c.tokens = append(c.tokens, token(decl.Number)<<kindBits)
}

// decls returns the declarations that the class names, in order.
func (c *class) decls() (decls []*translate.Decl) {
	for _, t := range c.tokens {
		if t.kind() == declToken {
			decls = append(decls, t.decl())
		}
	}
	return decls
}

// Key is equal for equal classes and targets within this process.
func (c *class) Key() []byte { return memory.Bytes(c.tokens) }

func (c *class) String() string {
	var text strings.Builder
	previous := openToken
	for _, t := range c.tokens[1:] {
		kind := t.kind()
		if previous != openToken && kind != closeToken {
			text.WriteString(", ")
		}
		switch previous = kind; kind {
		case declToken:
			text.WriteString(t.decl().Name)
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
