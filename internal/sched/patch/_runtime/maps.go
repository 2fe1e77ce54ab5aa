package maps

import _ "unsafe" // for go:linkname

//go:linkname batonRangeBegins runtime.batonRangeBegins
func batonRangeBegins() uint32

// batonNumber has a loop that is followed start at the first entry, so that every player
// takes a map in the same order. Its number goes in the bits of the offset that no table uses.
func (it *Iter) batonNumber() {
	if loop := batonRangeBegins(); loop != 0 {
		it.entryOffset, it.dirOffset = uint64(loop)<<32, 0
	}
}

// BatonLoop returns that number.
func (it *Iter) BatonLoop() uint32 { return uint32(it.entryOffset >> 32) }
