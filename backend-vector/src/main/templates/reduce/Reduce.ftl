<#include "/library/kernel.ftl">
<@pp.dropOutputFile/>

<#--
  A reduction folds with op the terms that it makes of the elements: "plain", "abs" or "square".
  One that finds an index reduces first, and then looks for the result.
-->
<#macro reduction name type op term="plain" lane=type findsIndex=false>
  <#-- Flipping the top bit turns the unsigned order into the signed one. -->
  <#assign flips = type.unsigned && op?starts_with("M")>
  <#local lowest = lane.box + lane.float?then(".NEGATIVE_INFINITY", ".MIN_VALUE")>
  <#local highest = lane.box + lane.float?then(".POSITIVE_INFINITY", ".MAX_VALUE")>
  <#local identity = {"ADD": "0", "MUL": "1", "MIN": highest, "MAX": lowest}[op]>
  <#local results = (lane.float && !findsIndex)?then("doubles", "longs")>
  <#local isSquares = term == "square" && lane.float>
  <#local byBits = type.name == "F32" && term == "plain" && (op == "MIN" || op == "MAX")>
  <@kernel "reduce" name + type.name "ReduceKernel" + isSquares?then(", SquaresKernel", "") lane
      {"x": type} {"best": lane, "where": lane}>
  <@shuffles/>
  <#if isSquares>

  @Override
  public double sumOfSquares(Memory x, long at, int n) {
    <@route "SquaresKernel" "sumOfSquares(x, at, n)" true/>
    return reduce(x, at, n);
  }
  </#if>

  @Override
  public void alongRows(Memory x, long at, long rowStride, int rows, int n, Memory results) {
    <@route "ReduceKernel" "alongRows(x, at, rowStride, rows, n, results)"/>
    var values = results.${results}();
    if (n < SHORT_ROW) {
      alongShortRows(x, at, rowStride, rows, n, values);
      return;
    }
    for (int row = 0; row < rows; row++, at += rowStride) {
      var value = <#if byBits>ORDERS_BITS ? extremeOfBits(x, at, n) : </#if>reduce(x, at, n);
      values[row] = ${findsIndex?then("find(x, at, n, value)", result("value"))};
    }
  }

  /** Below this, merging a vector's lanes takes longer than a plain loop over the row. */
  private static final int SHORT_ROW = 16;

  private static void alongShortRows(Memory x, long xAt, long rowStride, int rows, int n, ${results?remove_ending("s")}[] values) {
    for (int row = 0; row < rows; row++, xAt += rowStride) {
      <@open "x"/>
      ${lane.java} total = (${lane.java}) ${identity};
      <#if findsIndex>int index = 0;</#if>
      for (int i = 0; i < n; i++) {
        ${lane.java} v = (${lane.java}) (${widenOne(type, element("x"))}${flips?then(" ^ ${lane.box}.MIN_VALUE", "")});
  <#if findsIndex>
        if (v ${(op == "MIN")?then("<", ">")} total<#if lane.float> || (v != v && total == total)</#if>) {
          total = v;
          index = i;
        }
  <#else>
        total = (${lane.java}) (${combine(op, "total", {"plain": "v", "abs": "Math.abs(v)", "square": "v * v"}[term])});
  </#if>
      }
      values[row] = ${findsIndex?then("index", result("total"))};
    }
  }

  private static ${(lane.float && op == "ADD")?then("double", lane.java)} reduce(Memory x, long xAt, int n) {
    <@open "x"/>
    <@fold ["total"] op identity; set>
        <@absorb "total${set}" op term/>
    </@fold>
    return total;
  }
  <#if byBits><@extremeOfBits op/></#if>

  @Override
  public void acrossRows(Memory x, long at, long rowStride, int rows, int n, Memory results) {
    <@route "ReduceKernel" "acrossRows(x, at, rowStride, rows, n, results)"/>
    Workspace workspace = Workspace.ofThread();
    Memory best = workspace.buffer(Workspace.Use.ROW, dev.opsmith.DType.${lane.name}, n);
    java.util.Arrays.fill(best.${lane.java}s(), 0, n, (${lane.java}) ${identity});
    int row = 0;
    for (; row < rows - 3; row += 4) {
      absorb4(x, at + row * rowStride, rowStride, n, best, 0);
    }
    for (; row < rows; row++) {
      absorb1(x, at + row * rowStride, rowStride, n, best, 0);
    }
    <#if findsIndex>
    Memory where = workspace.buffer(Workspace.Use.INDICES, dev.opsmith.DType.${lane.name}, n);
    for (row = rows - 1; row >= 0; row--) {
      mark(x, at + row * rowStride, n, best, 0, row, where, 0);
    }
    </#if>
    ${lane.java}[] found = ${findsIndex?then("where", "best")}.${lane.java}s();
    var values = results.${results}();
    for (int i = 0; i < n; i++) {
      values[i] = ${findsIndex?then("(int) found[i] & 0xff", result("found[i]"))};
    }
  }
  <#list [4, 1] as count>

  private static void absorb${count}(Memory x, long xAt, long rowStride, int n, Memory best, long bestAt) {
    <@open "x" "best"/>
    <@each>
        ${V} total = ${load("best")};
      <#list 0..<count as row>
        <@absorb "total" op term "${row} * rowStride"/>
      </#list>
        <@store "best" "total"/>
    </@each>
  }
  </#list>
  <#if findsIndex>

  private static int find(Memory x, long xAt, int n, ${lane.java} value) {
    <@open "x"/>
    ${V} wanted = ${splat("value")};
    <@each>
        ${V} v = ${ordered()};
        VectorMask<${lane.box}> hits = ${matches("v", "wanted")};
        if (hits.anyTrue()) return i + hits.firstTrue();
    </@each>
    return 0; // Another thread has changed the row.
  }

  /** Notes the row's number, which fits in any lane, wherever the row holds its column's best. */
  private static void mark(Memory x, long xAt, int n, Memory best, long bestAt, int row, Memory where, long whereAt) {
    <@open "x" "best" "where"/>
    ${V} number = ${splat("row")};
    <@each>
        ${V} v = ${ordered()};
        ${V} noted = ${load("where")}.blend(number, ${matches("v", load("best"))});
        <@store "where" "noted"/>
    </@each>
  }
  </#if>
  </@kernel>
</#macro>

<#--
  Java's minimum or maximum of floats takes six instructions under AVX2, and three extremes of their
  bits tell the same. As integers, floats of one sign are in the order of their magnitudes, with NaN
  last; the negative ones come first with a sign, and last without.
-->
<#macro extremeOfBits op>

  private static final boolean ORDERS_BITS = VARIANT.target().registers() == 16;

  /** The row has at least a vector's worth of elements, and the last vector may overlap another. */
  private static float extremeOfBits(Memory x, long xAt, int n) {
    <@open "x"/>
    IntVector least = ${load("x", "", "(n - LANES)")}.reinterpretAsInts();
    IntVector most = least, last = least;
    for (int i = 0; i < n - LANES; i += LANES) {
      IntVector bits = ${load("x")}.reinterpretAsInts();
      least = least.min(bits);
      most = most.max(bits);
      last = last.lanewise(UMAX, bits);
    }
    // Each lane's extreme is one of its three, or else one of them is NaN.
    FloatVector best = least.reinterpretAsFloats().lanewise(${op}, most.reinterpretAsFloats()).lanewise(${op}, last.reinterpretAsFloats());
    <@spread "best" op/>
    return best.lane(0);
  }
</#macro>

<#function ordered offset=shift>
  <#return load("x", offset) + flips?then(".lanewise(XOR, ${lane.box}.MIN_VALUE)", "")>
</#function>

<#function result value>
  <#return flips?then(widenOne(lane, "(${lane.java}) (${value} ^ ${lane.box}.MIN_VALUE)"), value)>
</#function>

<#-- If there is a NaN, the best is NaN, which nothing equals. -->
<#function matches v best>
  <#return "${v}.compare(EQ, ${best})" + lane.float?then(".or(${v}.compare(NE, ${v}))", "")>
</#function>

<#macro absorb total op term offset=shift>
        {
          ${V} v = ${ordered(offset)};
          ${total} = ${(term == "square")?then(fma("v", "v", total), "v" + (term == "abs")?then(".abs()", "") + ".lanewise(${op}, ${total})")};
        }
</#macro>

<#list floats + integers as type>
  <#list ["Min", "Max"] as op>
    <@reduction op type op?upper_case/>
    <@reduction name="Arg" + op?lower_case type=type op=op?upper_case findsIndex=true/>
  </#list>
  <#-- A run's sum of 16-bit values, or of 8-bit squares, fits in an int. -->
  <@reduction "Sum" type "ADD" "plain" type.float?then(type, (type.bytes < 4)?then(I32, I64))/>
  <@reduction "SumOfSquares" type "ADD" "square" type.float?then(type, (type.bytes < 2)?then(I32, I64))/>
</#list>
<#list floats as type>
  <@reduction "SumOfAbs" type "ADD" "abs"/>
  <@reduction "MaxAbs" type "MAX" "abs"/>
</#list>
<#list floats + [I64] as type>
  <@reduction "Prod" type "MUL"/>
</#list>
