package main

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// notMeasured stands for a figure that the operating system does not give.
const notMeasured = "-"

type column interface{ heading() (name, explain string) }

type tableRow[C column] struct {
	title string
	cell  func(C) string
}

// printTable says what each column is, and then gives the rows.
func printTable[C column](out io.Writer, columns []C, rows []tableRow[C]) {
	fmt.Fprintln(out)
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	for _, c := range columns {
		name, explain := c.heading()
		fmt.Fprintf(out, "%-16s %s\n", name, explain)
		fmt.Fprint(table, "\t", name)
	}
	fmt.Fprintln(out)
	for _, row := range rows {
		fmt.Fprint(table, "\n", row.title)
		for _, c := range columns {
			fmt.Fprint(table, "\t", row.cell(c))
		}
	}
	fmt.Fprintln(table)
	_ = table.Flush()
}

func mebibytes(bytes uint64) string {
	if bytes == 0 {
		return notMeasured
	}
	return fmt.Sprintf("%.0f MiB", float64(bytes)/(1<<20))
}
