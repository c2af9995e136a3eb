package ranges

// Keep says which elements a set operation keeps, once it has paired off equal ones from its sources a and b.
type Keep struct {
	OnlyA, OnlyB bool // The elements of a, and those of b, that are left without a partner.
	Pairs        bool // The element from a of each pair.
}
