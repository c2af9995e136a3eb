//go:build linux

package main

import "github.com/warpvec/warpvec/ops"

const recordSize = 100

type record struct {
	key  key
	rest [recordSize - len(key{})]byte
}

type key [10]byte

func (k *key) high() (word uint64) {
	for i := range 8 {
		word = word<<8 | uint64(k[i])
	}
	return word
}

func (k *key) low() uint16 { return uint16(k[8])<<8 | uint16(k[9]) }

func (k *key) less(other *key) bool {
	return k.high() < other.high() || k.high() == other.high() && k.low() < other.low()
}

func byKey(a, b record) bool { return a.key.less(&b.key) }

// recordNumbered returns a line of text: a random key, the record's number in hexadecimal, and filler.
func recordNumbered(number int) (r record) {
	const printable = '~' - ' ' + 1
	bits := [2]uint64{ops.Random{}.Uint64(2 * number), ops.Random{}.Uint64(2*number + 1)}
	for i := range r.key {
		r.key[i] = ' ' + byte(bits[i%2]%printable)
		bits[i%2] /= printable
	}
	for i := range r.rest {
		r.rest[i] = 'A' + byte((number+i/4)%26)
	}
	for i := range 32 {
		r.rest[2+i] = "0123456789ABCDEF"[number>>(4*(31-i))&15]
	}
	r.rest[0], r.rest[1], r.rest[34], r.rest[35], r.rest[88], r.rest[89] = ' ', ' ', ' ', ' ', '\r', '\n'
	return r
}

// summary is what validation needs to know of some adjacent records.
type summary struct {
	records, checksum uint64 // The checksum does not depend on their order.
	first, last       key
	isUnordered       bool
}

func summaryOf(r record) summary {
	hash := r.key.high() ^ uint64(r.key.low())*0x9e3779b97f4a7c15
	for _, b := range r.rest {
		hash = (hash ^ hash>>32 + uint64(b)) * 0x9e3779b97f4a7c15
	}
	return summary{1, hash, r.key, r.key, false}
}

// then returns the summary of a's records followed by b's.
func (a summary) then(b summary) summary {
	switch {
	case a.records == 0:
		return b
	case b.records == 0:
		return a
	}
	return summary{a.records + b.records, a.checksum + b.checksum, a.first, b.last, a.isUnordered || b.isUnordered || b.first.less(&a.last)}
}
