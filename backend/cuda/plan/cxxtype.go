package plan

import (
	"strconv"
	"strings"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/nvrtc"
	"github.com/warpvec/warpvec/internal/translate"
)

// cxxType is a C++ type expression. Every call builds one to find its kernel, but only a compilation needs the text, so
// it is kept as tokens.
type cxxType struct {
	tokens []token // The first stands for the target, since the compiled code depends on that too.
}

// token is one part of a cxxType. Its low bits are its kind, and the rest are a constant's value or the number of a
// template or a declaration.
type token uint64

const (
	declToken     token = iota // A type that the translator declares.
	openToken                  // A template's name and "<".
	closeToken                 // ">".
	constantToken              // An integer.

	kindBits = 2
)

var templateNames []string

// template registers a template of the kernels' headers, and returns the token that opens its arguments. It is only
// called to initialize package variables.
func template(name string) token {
	templateNames = append(templateNames, name)
	return token(len(templateNames)-1)<<kindBits | openToken
}

func (t token) kind() token           { return t & (1<<kindBits - 1) }
func (t token) name() string          { return templateNames[t>>kindBits] }
func (t token) decl() *translate.Decl { return translate.Numbered(int(t >> kindBits)) }

func (c *cxxType) reset(target nvrtc.Target) {
	c.tokens = c.tokens[:0]
	c.constants(2*target.Architecture + oneIf(target.Portable))
}

// open starts an instance of a template. Its arguments follow, and then close.
func (c *cxxType) open(template token) { c.tokens = append(c.tokens, template) }
func (c *cxxType) close()              { c.tokens = append(c.tokens, closeToken) }

func (c *cxxType) constants(values ...int) {
	for _, value := range values {
		c.tokens = append(c.tokens, token(value)<<kindBits|constantToken)
	}
}

func (c *cxxType) declared(decl *translate.Decl) {
	c.tokens = append(c.tokens, token(decl.Number)<<kindBits) // declToken is 0.
}

// decls returns the declarations that the type names, in order.
func (c *cxxType) decls() (decls []*translate.Decl) {
	for _, t := range c.tokens {
		if t.kind() == declToken {
			decls = append(decls, t.decl())
		}
	}
	return decls
}

// Key identifies the type and its target within this process.
func (c *cxxType) Key() []byte { return memory.Bytes(c.tokens) }

func (c *cxxType) typeName() string {
	var text strings.Builder
	previous := openToken
	for _, t := range c.tokens[1:] {
		kind := t.kind()
		if previous != openToken && kind != closeToken {
			text.WriteString(", ")
		}
		previous = kind
		switch kind {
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
