package ranges

// Comparator is an operator that orders elements, without its static type.
type Comparator struct {
	Func any // If it is nil, the keys are numbers and their order is cmp.Less.
	Form Form
}

// Form says how a comparator's function orders two elements.
type Form int

// The forms of comparator.
const (
	Less        Form = iota // The function reports whether a goes before b.
	ThreeWay                // The function returns a negative number if a goes before b.
	LessOnFirst             // The elements are pairs, and the function is a Less on their first fields.
)
