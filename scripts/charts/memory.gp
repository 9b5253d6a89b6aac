eval begin_with_key
set xlabel 'cycles of the workload'
set ylabel 'resident memory ('.unit.')'
set xrange [0 : cycles * 1.15]
set yrange [0 : largest * 1.08]
set xtics 0, 1, cycles
set xtics add ('dropped' cycles * 1.125)
set grid xtics ytics linestyle 100
style(i) = int(word(styles, i + 1))
plot for [i = 0 : series - 1] data index i using 1:2 with linespoints title columnhead(1) \
    linecolor rgb colour(style(i)) linewidth 1.6 dashtype dash(style(i)) pointtype shape(style(i)) pointsize 0.6 pointinterval 13
