package randfunc

import (
	"fmt"
	"slices"
)

const exprDepth = 3

// block writes statements in a scope of their own, with the given variables, and then hashes all that it declared.
func (g *generator) block(depth int, declared ...variable) {
	outer := g.scope
	g.scope = slices.Concat(outer, declared)
	for range 1 + g.IntN(2+depth) {
		g.statement(depth)
	}
	for _, v := range g.scope[len(outer):] {
		g.line("h = mix(h, %s)", v.hash())
	}
	g.scope = outer
}

func (g *generator) statement(depth int) {
	simple := []func(){g.define, g.define, g.assign, g.assign, g.update, g.exchange, g.mutate, g.useSlice, g.useReference}
	if depth == 0 || g.chance(2) {
		pick(g, simple...)()
		return
	}
	pick(g, g.ifStatement, g.ifStatement, g.loop, g.loop, g.switchStatement, g.jump, g.closure, g.shadow, g.escape, g.deadCode)(depth - 1)
}

func (g *generator) define() {
	v := variable{name: g.fresh("v"), goType: g.anyType()}
	switch g.IntN(6) {
	case 0:
		g.line("var %s %s", v.name, v.goType.name)
	case 1:
		if len(g.functions) > 0 {
			callee := pick(g, g.functions...)
			hash := variable{name: g.fresh("v"), goType: uint64Type}
			v.goType = callee.result
			g.line("%s, %s := %s", v.name, hash.name, g.callBoth(callee, 1))
			g.scope = append(g.scope, hash)
			break
		}
		fallthrough
	default:
		g.line("%s := %s", v.name, g.expr(v.goType, exprDepth))
	}
	g.scope = append(g.scope, v)
}

// shadow declares a variable again, in terms of the one that it hides.
func (g *generator) shadow(depth int) {
	v := pick(g, g.scope...)
	if v.name[0] == '(' {
		return // It is the target of a pointer.
	}
	g.line("{\n%s := %s", v.name, g.expr(v.goType, exprDepth))
	g.block(depth, v)
	g.line("}")
}

// target returns a place that may be assigned. If it finds none that is acceptable, it returns a parameter.
func (g *generator) target(acceptable func(variable) bool) variable {
	v, ok := g.place(func(v variable) bool { return !v.fixed && acceptable(v) && (v.kind < array || g.chance(2)) })
	if !ok {
		return variable{name: "a", goType: uint64Type}
	}
	return v
}

func anything(variable) bool { return true }

func (g *generator) assign() {
	v := g.target(anything)
	g.line("%s = %s", v.name, g.expr(v.goType, exprDepth))
}

func (g *generator) update() {
	switch v := g.target(func(v variable) bool { return v.kind > boolean && v.kind < array }); {
	case g.chance(4):
		g.line("%s%s", v.name, pick(g, "++", "--"))
	case v.isInteger() && g.chance(4):
		g.line("%s %s= %s", v.name, pick(g, "<<", ">>"), g.shiftCount(g.leaf))
	case v.isInteger():
		g.line("%s %s= %s | 1", v.name, pick(g, "+", "-", "*", "/", "%", "&", "|", "^", "&^"), g.expr(v.goType, 2))
	default:
		operator := pick(g, "+", "-", "*", "/")
		if v.kind == complexNumber && operator == "/" { // See plainNaNs.
			operator = "*"
		}
		g.line("%s %s= %s", v.name, operator, g.expr(v.goType, 2))
	}
}

func (g *generator) exchange() {
	x := g.target(anything)
	if y := g.target(func(v variable) bool { return v.goType == x.goType }); y.goType == x.goType && g.chance(2) {
		g.line("%s, %s = %[2]s, %[1]s", x.name, y.name)
		return
	}
	y := g.target(anything)
	g.line("%s, %s = %s, %s", x.name, y.name, g.expr(x.goType, 1), g.expr(y.goType, 1))
}

// mutate changes variables through pointers. Go fixes the order of calls, but not that of a call and a variable, so
// the calls of one expression take only addresses and constants.
func (g *generator) mutate() {
	v := pick(g, g.scope...)
	switch {
	case v.fixed:
	case v.kind >= array:
		g.line("{\nt := %s.set(%d) - %[1]s.set(%[3]d)\nh = mix(h, t)\n}", v.name, g.Uint32(), g.Uint32())
	case v.isInteger() && g.chance(2):
		g.line("if bump(&%s) < bump(&%[1]s)*3 %s bump(&%[1]s)&1 == 0 {\nh++\n}", v.name, pick(g, "&&", "||"))
	default:
		pointer := g.fresh("p")
		g.line("%s := &%s", pointer, v.name)
		g.scope = append(g.scope, variable{name: "(*" + pointer + ")", goType: v.goType})
	}
}

func (g *generator) useSlice() {
	v, ok := g.place(func(v variable) bool { return v.kind == array && !v.fixed })
	if !ok {
		return
	}
	s := g.fresh("s")
	element := variable{name: g.fresh("e"), goType: v.parts[0]}
	g.line("%s := %s[%s:]", s, v.name, g.index(v.length+1))
	g.line("h = mix(h, uint64(copy(%s, %s[:%s]) + cap(%[1]s[:len(%[1]s)/2])))", s, v.name, g.index(v.length+1))
	g.line("for i, %s := range %s {\n%[2]s[len(%[2]s)-1-i] = %s\nh = mix(h, %s)\n}", element.name, s, g.expr(element.goType, 1), element.hash())
}

func (g *generator) ifStatement(depth int) {
	v := variable{name: g.fresh("v"), goType: pick(g, reals...)}
	if g.chance(3) {
		g.line("if %s := %s; %[1]s < %[3]s {", v.name, g.expr(v.goType, 2), g.leaf(v.goType))
		g.block(depth, v)
	} else {
		g.line("if %s {", g.expr(boolType, exprDepth))
		g.block(depth)
	}
	g.maybeLeave()
	for g.chance(4) {
		g.line("} else if %s {", g.expr(boolType, 2))
		g.block(depth)
	}
	if g.chance(2) {
		g.line("} else {")
		g.block(depth)
	}
	g.line("}")
}

// maybeLeave sometimes ends a block with a return, a break or a continue.
func (g *generator) maybeLeave() {
	switch {
	case g.chance(12):
		g.line("return")
	case len(g.loops) > 0 && g.chance(2):
		g.line("%s %s", pick(g, "break", "continue"), pick(g, "", pick(g, g.loops...)))
	}
}

func (g *generator) loop(depth int) {
	label := g.fresh("L")
	i := variable{name: g.fresh("i"), goType: pick(g, integers...), fixed: true}
	declared := []variable{i}
	count := fmt.Sprintf("%s&3", g.leaf(i.goType))
	g.line("%s:", label)
	switch v, isArray := g.place(func(v variable) bool { return v.kind == array }); {
	case isArray && g.chance(2):
		declared[0].goType = intType
		declared = append(declared, variable{name: g.fresh("e"), goType: v.parts[0]})
		g.line("for %s, %s := range %s%s {", i.name, declared[1].name, pick(g, "", "&"), v.name)
	case g.chance(3):
		g.line("for %s := range %s {", i.name, count)
	case g.chance(2):
		g.line("for %s := %s; %[1]s > 0; %[1]s-- {", i.name, count)
	default:
		g.line("for %s := %s(0); %[1]s < 3 && %[3]s; %[1]s, h = %[1]s+1, h+1 {", i.name, i.goType.name, g.expr(boolType, 2))
	}
	g.line("if %s {\ncontinue %s\n}", g.expr(boolType, 1), label)
	g.loops = append(g.loops, label)
	g.block(depth, declared...)
	g.loops = g.loops[:len(g.loops)-1]
	g.line("}")
}

func (g *generator) switchStatement(depth int) {
	t := pick(g, integers...)
	tagged := g.chance(2)
	if tagged {
		g.line("switch %s & 3 {", g.expr(t, 2))
	} else {
		g.line("switch {")
	}
	clauses := 1 + g.IntN(3)
	fallback := g.IntN(clauses + 1)
	for i := range clauses {
		switch {
		case i == fallback:
			g.line("default:")
		case tagged:
			g.line("case %d, %s:", i, g.expr(t, 1))
		default:
			g.line("case %s:", g.expr(boolType, 2))
		}
		if g.chance(4) {
			g.line("if %s {\nbreak\n}", g.expr(boolType, 1))
		}
		g.block(depth)
		if i < clauses-1 && g.chance(3) {
			g.line("fallthrough")
		}
	}
	g.line("}")
}

// jump writes a goto that skips a block, and one that repeats it.
func (g *generator) jump(depth int) {
	turns, again, done := g.fresh("n"), g.fresh("L"), g.fresh("L")
	g.line("%s := 0\n%s:\nif %s {\ngoto %s\n}\n{", turns, again, g.expr(boolType, 2), done)
	g.block(depth)
	g.line("}\nif %s++; %[1]s < 2 {\ngoto %s\n}\n%s:\nh++", turns, again, done)
}

// closure writes a literal that uses and changes the variables around it, and calls it directly and indirectly.
func (g *generator) closure(depth int) {
	name := g.fresh("f")
	param := variable{name: g.fresh("v"), goType: g.anyType()}
	loops := g.loops
	g.loops = nil
	g.line("%s := func(%s %s) {", name, param.name, param.goType.name)
	g.block(depth, param)
	g.line("}")
	g.loops = loops
	g.line("%s(%s)\napply(%[1]s, %[3]s)", name, g.expr(param.goType, 1), g.leaf(param.goType))
}
