// Package counter holds a race outside a test file, as no line of a test file is ever exempt.
package counter

import "sync"

// Count has two goroutines each add one. It returns 1 if one of them is paused between its read and its write.
func Count() int {
	var mu sync.Mutex
	var adders sync.WaitGroup
	count := 0
	for range 2 {
		adders.Go(func() {
			mu.Lock()
			read := count
			mu.Unlock()
			mu.Lock()
			count = read + 1
			mu.Unlock()
		})
	}
	adders.Wait()
	return count
}
