// The real functions choose a method for the CPU, and make its tables on first use.
package crc32

import "hash"

func update(crc uint32, tab *Table, p []byte, _ bool) uint32 { return simpleUpdate(crc, tab, p) }

func ChecksumIEEE(data []byte) uint32 { return simpleUpdate(0, IEEETable, data) }

func New(tab *Table) hash.Hash32 { return &digest{tab: tab} }

func MakeTable(poly uint32) *Table {
	refuse("crc32.MakeTable, which would make the table again for each element", "call it outside the operator, and capture its result")
	return nil
}

func refuse(construct, advice string)
