eval begin_with_key
set xlabel 'threads'
set ylabel 'million ops a second, in all'
set logscale x 2
set offsets graph 0.05, graph 0.05, graph 0.05, 0
set yrange [0 : *]
set grid xtics ytics linestyle 100
style(i) = int(word(styles, i + 1))
plot for [i = 0 : series - 1] data index i using 1:2:xtic(1) with linespoints title columnhead(1) \
    linecolor rgb colour(style(i)) linewidth 1.6 dashtype dash(style(i)) pointtype shape(style(i)) pointsize 0.7
