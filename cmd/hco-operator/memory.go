package main

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// sparePercent is how much the heap may keep beyond what is live.
	sparePercent = 40
	// editBytes is more than an edit allocates.
	editBytes = 8 << 20
	// startUp is when the watches list their objects. What lives long packs best in a heap that is kept small.
	startUp = time.Minute
	// Memory that was given back is slow to get again, so that is done seldom.
	trimInterval = 5 * time.Second
)

// keepHeapSmall never returns. A low GOGC alone would collect several times during each edit, while the admin waits.
// So the heap gets room for an edit, and is trimmed afterwards.
func keepHeapSmall() {
	debug.SetGCPercent(sparePercent)
	started := time.Now()
	for range time.Tick(trimInterval) {
		live := max(1, readBytes("/gc/heap/live:bytes"))
		held := readBytes("/memory/classes/heap/objects:bytes") + readBytes("/memory/classes/heap/free:bytes")
		if 100*held > (100+sparePercent)*live {
			debug.FreeOSMemory()
		}
		if time.Since(started) > startUp {
			debug.SetGCPercent(max(sparePercent, 100*editBytes/live))
		}
	}
}

func readBytes(metric string) int {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
