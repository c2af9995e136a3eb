// The real functions make further tables on first use.
package crc64

func update(crc uint64, tab *Table, p []byte) uint64 {
	state := ^crc
	for _, b := range p {
		state = state>>8 ^ tab[b^byte(state)]
	}
	return ^state
}

func MakeTable(poly uint64) *Table {
	refuse("crc64.MakeTable, which would make the table again for each element", "call it outside the operator, and capture its result")
	return nil
}

func refuse(construct, advice string)
