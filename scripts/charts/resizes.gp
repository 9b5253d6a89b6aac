eval begin_with_key
set xlabel 'spare slots (% of those allocated)'
set ylabel 'list buffers allocated or reallocated'
set xrange [0:100]
set yrange [0:*]
set offsets 0, 0, graph 0.1, 0
set format y '%.0f'
set grid xtics ytics linestyle 100
style(i) = int(word(styles, i + 1))
plot for [i = 0 : series - 1] data index i using 1:2 with points \
    title columnhead(1) linecolor rgb colour(style(i)) pointtype shape(style(i)) pointsize 0.9
