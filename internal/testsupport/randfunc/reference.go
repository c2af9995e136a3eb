package randfunc

import (
	"fmt"
	"strings"
)

// This file writes the statements that use strings, package variables, allocation, interfaces, errors and recursion.

func (g *generator) useReference() {
	pick(g, g.useString, g.useTable, g.useAppend, g.useInterface, g.useError, g.useFunc, g.recurse)()
}

// stringExpr returns an expression of type string.
func (g *generator) stringExpr(depth int) string {
	if depth == 0 {
		return pick(g, "words["+g.index(4)+"]", `"naïve\x80"[:`+g.index(8)+"]", "string(rune("+g.leaf(pick(g, integers...))+"))")
	}
	x, y := g.stringExpr(depth-1), g.stringExpr(g.IntN(depth))
	return pick(g, "("+x+" + "+y+")", "min("+x+", "+y+")", "string([]byte("+x+"))", "string([]rune("+x+"))",
		"choose("+g.expr(boolType, 1)+", "+x+", "+y+")")
}

func (g *generator) useString() {
	g.line("for i, r := range %s {\nh = mix(h, uint64(i)<<32+uint64(r))\n}", g.stringExpr(2))
	g.line("h = mix(h, fromBool(%s %s %s))", g.stringExpr(1), pick(g, "==", "!=", "<", ">="), g.stringExpr(1))
}

// useTable reads a package variable of its own, which is declared after the function.
func (g *generator) useTable() {
	table, t := g.fresh("table"), pick(g, reals...)
	var constants []string
	for range 1 + g.IntN(9) {
		constants = append(constants, g.constant(t))
	}
	g.variables = append(g.variables, fmt.Sprintf("var %s = [%s]%s{%s}", table, pick(g, "", "..."), t.name, strings.Join(constants, ", ")))
	v := variable{name: g.fresh("v"), goType: t}
	g.line("%s := %s%s[%s]", v.name, table, pick(g, "", "[:]"), g.index(len(constants)))
	g.scope = append(g.scope, v)
}

// useAppend starts from a slice whose capacity is stated, since Go may round up that of one which append has grown.
func (g *generator) useAppend() {
	s, element := g.fresh("s"), variable{name: g.fresh("e"), goType: pick(g, scalars...)}
	start := fmt.Sprintf("make([]%s, %s, 3)", element.goType.name, g.index(4))
	if v, ok := g.place(func(v variable) bool { return v.kind == array && !v.fixed && v.parts[0].kind < array }); ok && g.chance(2) {
		element.goType, start = v.parts[0], v.name+"[:"+g.index(v.length+1)+"]"
	}
	g.line("%s := %s\nfor range %s {", s, start, g.index(4))
	g.line("%s := %s\n%s = append(%[3]s, %[1]s)\n}", element.name, g.expr(element.goType, 1), s)
	g.line("for _, %s := range %s {\nh = mix(h, %s)\n}", element.name, s, element.hash())
}

func (g *generator) useInterface() {
	x, y, v := g.fresh("x"), g.fresh("x"), variable{name: g.fresh("v"), goType: g.anyType()}
	g.line("var %s, %s any = %s, %s", x, y, g.expr(v.goType, 1), g.expr(g.anyType(), 1))
	g.line("if %s {\n%s, %s = %[3]s, %[2]s\n}\nh = mix(h, fromBool(%[2]s == %[3]s))", g.expr(boolType, 1), x, y)
	g.line("switch x := %s.(type) {\ncase interface{ hash() uint64 }:\nh = mix(h, x.hash())\ncase small, float32:\nh++\n}", x)
	g.line("%s, _ := %s.(%s)", v.name, y, v.goType.name)
	g.scope = append(g.scope, v)
}

func (g *generator) useError() {
	g.line("if err := failure(%s); %s {\nh++\n}", g.expr(uint64Type, 1), pick(g, "err != nil", "err == errSentinel", "isSentinel(err)"))
}

func (g *generator) useFunc() {
	f, v := g.fresh("f"), variable{name: g.fresh("v"), goType: g.anyType()}
	g.line("%s := constantly(%s)\nif %s {", f, g.expr(v.goType, 1), g.expr(boolType, 1))
	g.line("%s = func() %s { return %s }\n}\n%s := %[1]s()", f, v.goType.name, g.expr(v.goType, 1), v.name)
	g.scope = append(g.scope, v)
}

func (g *generator) recurse() {
	g.line("h = mix(h, mixDigits(uint16(%s)))", g.expr(pick(g, integers...), 1))
}

// escape keeps a pointer to a variable of an inner block, after which further variables may take that block's place.
func (g *generator) escape(depth int) {
	pointer, v := g.fresh("p"), variable{name: g.fresh("v"), goType: g.anyType()}
	g.line("%s := %s(%s)\nfor range %s {", pointer, pick(g, "new", "pointerTo"), g.expr(v.goType, 1), g.index(3))
	g.line("%s := *%s\n%[2]s = &%[1]s", v.name, pointer)
	loops := g.loops
	g.loops = nil
	g.block(depth, v)
	g.loops = loops
	g.line("}")
	g.scope = append(g.scope, variable{name: "(*" + pointer + ")", goType: v.goType})
}

func (g *generator) deadCode(depth int) {
	g.line("if %s {\nprintln(map[int]int{})\n} else {", pick(g, "false", "len(words) > 4 && a > b"))
	g.block(depth)
	g.line("}")
}
