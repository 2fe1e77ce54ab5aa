package contract

import (
	"math"
	"sync"
)

// Site declares the name of a place in the target, which only running it reveals:
// see [Run.Saw] and Gen.Seen. The plain value is "", and should mean any place.
// Shrinking leaves a site as it is, and fuzzing leaves it plain.
func Site(name string) Param[string] {
	return Param[string]{
		Field:  &Field{Name: name, Kind: KindSite, Max: math.MaxInt64},
		encode: siteIndex,
		decode: siteName,
	}
}

// sites numbers the names that this process has met, so that each fits in an Arg.
var sites = struct {
	sync.Mutex
	names []string
	index map[string]int64
}{names: []string{""}, index: map[string]int64{"": 0}}

func siteIndex(name string) int64 {
	sites.Lock()
	defer sites.Unlock()
	if _, known := sites.index[name]; !known {
		sites.index[name], sites.names = int64(len(sites.names)), append(sites.names, name)
	}
	return sites.index[name]
}

func siteName(index int64) string {
	sites.Lock()
	defer sites.Unlock()
	return sites.names[index]
}
