package randfunc

import "fmt"

// expr returns an expression of type t that is not constant and changes nothing, at most depth operators deep.
func (g *generator) expr(t *goType, depth int) string {
	if depth == 0 || g.chance(8) {
		return g.leaf(t)
	}
	sub := func(t *goType) string { return g.expr(t, depth-1) }
	if callee := g.function(t); callee != nil && g.chance(6) {
		return g.call(callee, depth-1)
	}
	if g.chance(12) {
		return fmt.Sprintf("choose(%s, %s, %s)", sub(boolType), sub(t), sub(t))
	}
	switch t.kind {
	case boolean:
		return g.condition(sub)
	case signed, unsigned:
		return g.integer(t, sub)
	case float:
		return g.float(t, sub)
	case complexNumber:
		return oneOf(g,
			func() string { return g.binary(t, sub, "+", "-", "*", "/") },
			func() string { return "(-" + sub(t) + ")" },
			func() string { return fmt.Sprintf("complex(%s, %s)", sub(t.parts[0]), sub(t.parts[0])) },
			func() string { return t.name + "(" + sub(pick(g, complexes...)) + ")" })
	}
	return g.literal(t, sub)
}

func (g *generator) leaf(t *goType) string {
	if v, ok := g.place(func(v variable) bool { return v.goType == t }); ok && !g.chance(8) {
		return v.name
	}
	return g.from(pick(g, "a", "b", "c"), t)
}

// place returns a random place in scope that is acceptable, if there is one.
func (g *generator) place(acceptable func(variable) bool) (variable, bool) {
	var found []variable
	for _, v := range g.scope {
		for !acceptable(v) && v.kind >= array {
			v = g.part(v)
		}
		if acceptable(v) {
			found = append(found, v)
		}
	}
	if found == nil {
		return variable{}, false
	}
	return pick(g, found...), true
}

func (g *generator) part(v variable) variable {
	part := pick(g, v.partsOf(v.name)...)
	if v.kind == array && g.chance(2) {
		part.name = v.name + "[" + g.index(v.length) + "]"
	}
	part.fixed = v.fixed
	return part
}

// index returns an index that is seldom out of range but often just reaches the last element, to test which bounds
// checks the translator leaves out.
func (g *generator) index(length int) string {
	x := pick(g, "a", "b", "c")
	for _, v := range g.scope {
		if v.isInteger() && g.chance(3) {
			x = v.name
		}
	}
	if g.chance(60) {
		length++
	}
	return pick(g,
		fmt.Sprintf("uint8(%s)%%%d", x, length), fmt.Sprintf("%s&%d", x, length-1), fmt.Sprintf("min(max(%s, 0), %d)", x, length-1),
		fmt.Sprintf("int(uint8(%s))*%d>>8", x, length), fmt.Sprintf("%d-int(uint16(%s)%%%d)", length-1, x, length))
}

func (g *generator) binary(t *goType, sub func(*goType) string, operators ...string) string {
	x, operator, y := sub(t), pick(g, operators...), sub(t)
	switch {
	case t.kind >= array || t.kind == boolean:
	case g.chance(4):
		y = g.constant(t)
	case t.isInteger() && (operator == "/" || operator == "%") && !g.chance(40):
		y = pick(g, "nonzero("+y+")", "("+y+" | 1)", "("+y+"&7 + 1)")
	case g.chance(8):
		x = g.constant(t)
	}
	if t.kind == complexNumber && operator == "/" {
		x, y = "plainNaNs("+t.name+"("+x+"))", "plainNaNs("+t.name+"("+y+"))"
	}
	return fmt.Sprintf("(%s %s %s)", x, operator, y)
}

func (g *generator) condition(sub func(*goType) string) string {
	return oneOf(g,
		func() string { return g.binary(pick(g, reals...), sub, "<", "<=", ">", ">=", "==", "!=") },
		func() string { return g.binary(pick(g, reals...), sub, "<", ">") },
		func() string { return g.binary(g.anyType(), sub, "==", "!=") },
		func() string { return g.binary(boolType, sub, "&&", "||") },
		func() string { return "!" + sub(boolType) },
		func() string { t := pick(g, reals...); return fmt.Sprintf("cmp.Less(%s, %s)", sub(t), sub(t)) })
}

func (g *generator) shiftCount(sub func(*goType) string) string {
	t := pick(g, integers...)
	switch {
	case g.chance(3):
		return fmt.Sprint(pick(g, 0, 1, 5, 7, 8, 16, 31, 32, 33, 63, 64, 200))
	case t.kind == unsigned && g.chance(2), g.chance(50):
		return sub(t)
	}
	return fmt.Sprintf("(%s & %d)", sub(t), pick(g, 7, 15, 31, 63, 127))
}

func (g *generator) integer(t *goType, sub func(*goType) string) string {
	converted := func(format string, args ...any) string { return t.name + "(" + fmt.Sprintf(format, args...) + ")" }
	return oneOf(g,
		func() string { return g.binary(t, sub, "+", "-", "*") },
		func() string { return g.binary(t, sub, "+", "-", "*", "/", "%") },
		func() string { return g.binary(t, sub, "&", "|", "^", "&^", "/", "%") },
		func() string { return fmt.Sprintf("(%s %s %s)", sub(t), pick(g, "<<", ">>"), g.shiftCount(sub)) },
		func() string { return fmt.Sprintf("(%s%s)", pick(g, "-", "^", "+"), sub(t)) },
		func() string { return converted("%s", sub(pick(g, integers...))) },
		func() string { return g.extreme(t, sub) },
		func() string {
			// Out of range, Go's result depends on the machine.
			from := pick(g, float32Type, float64Type)
			lowest := 0
			if t.kind == signed {
				lowest = -1
			}
			return converted("within(%s, %d<<%d, 1<<%d)", sub(from), lowest, t.bits-1, t.bits+lowest)
		},
		func() string {
			width := pick(g, 8, 16, 32, 64)
			name := pick(g, "LeadingZeros", "TrailingZeros", "OnesCount", "Len", "Reverse")
			return converted("bits.%s%d(uint%[2]d(%s))", name, width, sub(t))
		},
		func() string { u := pick(g, reals...); return converted("cmp.Compare(%s, %s)", sub(u), sub(u)) })
}

func (g *generator) extreme(t *goType, sub func(*goType) string) string {
	return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), sub(t), pick(g, sub(t), g.constant(t)))
}

func (g *generator) float(t *goType, sub func(*goType) string) string {
	wide := func() string { return "float64(" + sub(t) + ")" }
	return oneOf(g,
		func() string { return g.binary(t, sub, "+", "-", "*", "/") },
		func() string { return fmt.Sprintf("(%s*%s + %s)", sub(t), sub(t), sub(t)) },
		func() string { return "(-" + sub(t) + ")" },
		func() string { return t.name + "(" + sub(pick(g, reals...)) + ")" },
		func() string { return g.extreme(t, sub) },
		func() string {
			return fmt.Sprintf("%s(%s(%s))", t.name, pick(g, "real", "imag"), sub(pick(g, complexes...)))
		},
		func() string {
			return fmt.Sprintf("%s(math.%s(%s))", t.name, pick(g, "Sqrt", "Abs", "Floor", "Ceil", "Trunc", "Round", "RoundToEven"), wide())
		},
		func() string {
			return t.name + "(math." + pick(g, "Max(", "Min(", "Dim(", "FMA("+wide()+", ") + wide() + ", " + wide() + "))"
		})
}
