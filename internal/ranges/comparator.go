package ranges

// Comparator is an operator that orders elements.
type Comparator struct {
	Func any // If nil, the keys are numbers and their order is cmp.Less.
	Form Form
}

// Form says how a comparator's function orders two elements.
type Form int

// The forms of comparator.
const (
	Less        Form = iota // It returns whether a goes before b.
	ThreeWay                // It returns a negative number if so.
	LessOnFirst             // It is Less on the first fields of two pairs.
)

