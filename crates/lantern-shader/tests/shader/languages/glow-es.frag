precision highp float;
uniform float edge;

float falloff(float x) {
    return clamp(pow(x, 2.5), 0.0, 1.0);
}

void main() {
    vec2 uv = gl_FragCoord.xy / 16.0;
    gl_FragColor = vec4(falloff(uv.x + edge), uv.y, 0.25, 1.0);
}
