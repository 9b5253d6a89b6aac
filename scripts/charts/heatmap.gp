left = larger(30 + letter * label_width, 0.87 * letter * tick_width - 20)
bottom = 50 + 0.5 * letter * tick_width
width = left + 78 * columns + 110
height = 66 + larger(40 * rows, 120) + bottom
eval begin
set lmargin at screen left / width
set rmargin at screen (left + 78.0 * columns) / width
set bmargin at screen bottom / height

stats data using (abs(log($5))) nooutput
set xrange [-0.5 : columns - 0.5]
set yrange [rows + 0.5 : 0.5]
set xtics rotate by 30 right scale 0
set ytics scale 0
unset border
set label 3 '? marks a verdict of unclear' at screen 14.0 / width, 12.0 / height textcolor rgb '#555555' font 'Arial,10'

reach = smaller(larger(STATS_max, log(1.1)), log(3))
set cbrange [-reach : reach]
set cbtics (sprintf('%.2f×', exp(-reach)) -reach, '1×' 0, sprintf('%.2f×', exp(reach)) reach)
set palette defined (-1 '#4aa3d8', 0 '#ffffff', 1 '#ee8a3e') maxcolors 21
set colorbox user origin screen (left + 78.0 * columns + 16) / width, bottom / height size screen 16.0 / width, (height - 66.0 - bottom) / height
plot data using 1:2:(0.48):(0.47):(log($5)):xtic(3):ytic(4) with boxxyerror fillstyle solid border linecolor rgb '#dddddd' fillcolor palette, \
    data using 1:($2 - 0.15):6 with labels font 'Arial Bold,12', \
    data using 1:($2 + 0.23):7 with labels font 'Arial,10'
